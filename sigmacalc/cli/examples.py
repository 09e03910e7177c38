"""`sigmacalc examples`"""

import json
import re
from argparse import ArgumentParser, Namespace

from ..syntax.source import InputError, suggestion
from ..syntax.tree import shipped
from .console import YES, NewParser, write_new


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser("examples", help="list the worked examples, or print one")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("name", nargs="?", metavar="NAME", help="such as front-door")
    what.add_argument(
        "-o", "--output", metavar="FOLDER", help="copy them all there, with their data"
    )
    return parser


def run(options: Namespace) -> int:
    root = shipped("proofs")
    paths = sorted(path for path in root.glob("*/*") if path.suffix in (".sigma", ".csv"))
    texts = {path.relative_to(root).as_posix(): path.read_text(encoding="utf-8") for path in paths}
    names = {file.rpartition("/")[2].removesuffix(".sigma"): file for file in texts}
    if options.output:
        write_new(options.output, texts, options.format)
    elif options.name:
        file = names.get(options.name.rpartition("/")[2].removesuffix(".sigma"))
        if file is None:
            raise InputError(
                f"there is no example `{options.name}`{suggestion(options.name, names)}"
            )
        record = json.dumps({"file": file, "text": texts[file]}) + "\n"
        print(record if options.format == "json" else texts[file], end="")
    else:
        for file, text in texts.items():
            if title := re.search("^title: (.*)", text, re.MULTILINE):
                listed = f"{file.removesuffix('.sigma'):46} {title[1]}"
                print(
                    json.dumps({"file": file, "title": title[1]})
                    if options.format == "json"
                    else listed
                )
    return YES
