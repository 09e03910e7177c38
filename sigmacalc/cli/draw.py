"""`sigmacalc draw`"""

from argparse import ArgumentParser, Namespace

from .. import api
from .console import YES, NewParser, add_problem, read, refuse_to_replace, write

FORMATS = ("svg", "dot", "tikz")


def add_parser(new_parser: NewParser) -> ArgumentParser:
    parser = new_parser("draw", help="draw the diagram")
    add_problem(parser)
    parser.add_argument("--in", dest="domain", metavar="DOMAIN", help="such as P* or P^1")
    parser.add_argument("--under", metavar="REGIME", help="such as 'do(X), sigma'")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the drawing there")
    return parser


def run(options: Namespace) -> int:
    suffix = (options.output or "").lower().rpartition(".")[2]
    form = options.format or {"dot": "dot", "gv": "dot", "tex": "tikz"}.get(suffix, "svg")
    drawing = api.draw(read(options.problem), form, domain=options.domain, under=options.under)
    if options.output:
        refuse_to_replace(options.output, [options.problem])
        write(options.output, drawing)
    else:
        print(drawing, end="")
    return YES
