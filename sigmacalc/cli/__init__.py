"""The `sigmacalc` command. Each subcommand is a module with `add_parser` and `run`."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence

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
from .output import OUTPUT_HELP, printing_to_file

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
                "--format", choices=formats, help=f"the form of the output ({formats[0]})"
            )
            # Some commands write more than what they would print, and say so themselves.
            if not getattr(command, "HAS_OUTPUT", False):
                subparser.add_argument("-o", "--output", metavar="FILE", help=OUTPUT_HELP)
        subparser.set_defaults(command=command, formats=formats)
    return parser


def _run(options: argparse.Namespace) -> int:
    run: Callable[[argparse.Namespace], int] = options.command.run
    if not options.formats:
        return run(options)
    if options.output == "-":
        options.output = None
    if getattr(options.command, "HAS_OUTPUT", False):
        options.format = options.format or options.formats[0]
        return run(options)
    return printing_to_file(run, options)


def main(arguments: Sequence[str] | None = None) -> int:
    prepare_streams()
    options = _parser().parse_args(arguments)
    try:
        status = _run(options)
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
