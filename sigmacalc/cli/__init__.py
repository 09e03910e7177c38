"""The `sigmacalc` command. Each subcommand is a module with `add_parser` and `run`."""

import argparse
import os
import sys
from collections.abc import Sequence

from ..syntax.source import InputError
from . import (
    check,
    convert,
    derive,
    draw,
    equal,
    estimate,
    examples,
    exercise,
    hint,
    invariant,
    iv,
    serve,
    solve,
    suggest,
)
from .console import BAD_INPUT, prepare_streams

_COMMANDS = (
    derive,
    check,
    equal,
    suggest,
    solve,
    estimate,
    hint,
    exercise,
    examples,
    invariant,
    iv,
    draw,
    convert,
    serve,
)
INTERRUPTED = 130
PIPE_CLOSED = 141


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"sigmacalc {version('sigmacalc')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="sigmacalc",
        description="Derive and check results of causal inference in the σ-calculus.",
        epilog="Exit status: 0 yes, 1 no, 2 bad input, 3 undecided.",
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in _COMMANDS:
        subparser = command.add_parser(commands.add_parser)
        if formats := getattr(command, "FORMATS", ("text", "json")):
            subparser.add_argument(
                "--format",
                choices=formats,
                default=formats[0] if "text" in formats else None,
                help=f"the form of the output ({formats[0]})",
            )
        subparser.set_defaults(run=command.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    options = _parser().parse_args(arguments)
    try:
        status: int = options.run(options)
        sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("\nInterrupted.", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more on exit, which must not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    return status
