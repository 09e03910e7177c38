"""Pages as Markdown, with the mathematics between dollar signs."""

import re
from collections.abc import Iterator, Sequence

from ..syntax.problem import edge_chains
from .latex import is_commentary, statement
from .latex_math import LatexMath
from .page import Page


def _escaped(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>$&#~!|]|^[-+=]|(?<=:)/(?=/)", r"\\\g<0>", re.sub(r"\s", " ", text))


def _prose(math: LatexMath, lines: Sequence[str]) -> Iterator[str]:
    if lines:
        yield "  \n".join(math.sentence(line, _escaped) for line in lines)


def _parts(page: Page) -> Iterator[str]:
    problem, math = page.problem, LatexMath(page.problem)
    diagram = problem.diagram
    if problem.title:
        yield f"# {_escaped(problem.title)}"
    lines = []
    for number, domain in enumerate(diagram.domains):
        whose = f" of {math.inline(math.symbol(number))}" * (len(diagram.domains) > 1)
        if not number or domain.graph is not diagram.domains[0].graph:
            edges = "; ".join(edge_chains(diagram, domain.graph))
            lines.append(f"Graph{whose}: {_escaped(edges.replace('<->', '↔').replace('->', '→'))}.")
        if domain.differs:
            lines.append(
                f"Differing mechanisms{whose}: {math.inline(math.names(domain.differs), False)}."
            )
    if diagram.latent:
        lines.append(f"Latent: {math.inline(math.names(diagram.latent), False)}.")
    yield "\n".join(f"- {line}" for line in [*lines, *statement(page, math, breakable=False)])
    for section in page.sections:
        if section.heading:
            yield f"## {_escaped(section.heading)}"
        for chain in section.chains:
            if chain.label:
                yield f"### {chain.label}"
            rows = " \\\\\n".join(math.rows(chain))
            yield "\n".join(["$$", r"\begin{aligned}", rows, r"\end{aligned}", "$$"])
            for row in (row for row in chain.rows if row.message):
                yield from _prose(math, f"Line {row.line}: {row.message}".splitlines())
        yield from _prose(math, section.prose)


def markdown(page: Page) -> str:
    parts = (
        f"<!-- check: off -->\n\n{part}\n\n<!-- check: on -->" if is_commentary(part) else part
        for part in _parts(page)
    )
    return "\n\n".join(parts) + "\n"
