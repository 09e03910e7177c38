"""`sigmacalc convert`"""

import sys
import warnings
from argparse import ArgumentParser, Namespace

from .. import formats
from ..syntax.source import InputError
from .console import (
    YES,
    Answer,
    NewParser,
    attempt,
    read_unconverted,
    refuse_to_replace,
    show,
    write,
)

HAS_OUTPUT = True


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser("convert", help="translate to or from DAGitty, DOT, GML and GraphML")
    parser.add_argument("file", metavar="FILE", help="a problem or a graph; - is standard input")
    parser.add_argument(
        "--to", choices=formats.FORMATS, help="the format to write (by the suffix of -o, or sigma)"
    )
    parser.add_argument(
        "--from", dest="origin", choices=formats.FORMATS, help="the format to read (by the file)"
    )
    parser.add_argument("--query", metavar="TERM", help="the query, in place of the file's own")
    parser.add_argument("-o", "--output", metavar="FILE", help="write to this file")
    return parser


def _answer(options: Namespace) -> Answer:
    from ..formats.sketch import LeftOut, left_out

    problem = formats.read(read_unconverted(options.file), options.origin, query=options.query)
    form = options.to or formats.format_named_by(options.output or "") or "sigma"
    if (options.output or "").lower().endswith((".svg", ".png", ".pdf", ".tex")):
        raise InputError("this is the name of a picture, which `draw` makes", options.output)
    with warnings.catch_warnings(action="ignore", category=LeftOut):
        text = str(problem) if form == "sigma" else getattr(formats, f"to_{form}")(problem)
    if options.output:
        refuse_to_replace(options.output, [options.file])
        write(options.output, text)
    if (lost := left_out(problem)) and options.format == "text":
        print(f"{options.file}: left out: {', '.join(lost)}", file=sys.stderr)
    record = {"to": form, "text": text, "left_out": [keyword.strip("`:") for keyword in lost]}
    return Answer(YES, "" if options.output else text, record)


def run(options: Namespace) -> int:
    return show([(options.file, attempt(lambda: _answer(options)))], options.format)
