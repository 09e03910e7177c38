"""A problem from a sketch, by way of the one reader of problem files."""

import re
from bisect import bisect_right
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import partial
from typing import TypeAlias

from ..kernel.terms import POLICY, Prob
from ..syntax.appearance import one_line
from ..syntax.problem import Problem
from ..syntax.reader import read_expression, read_problem
from ..syntax.source import InputError, Source
from ..syntax.tree import parse_tree
from .naming import names_for
from .sketch import DATA, QUERY, SETTING, Sketch

Phrases: TypeAlias = str | Iterable[str] | None
Differs: TypeAlias = Mapping[Hashable, Iterable[Hashable]] | Iterable[Hashable] | None
_Blame: TypeAlias = Callable[[int, str], InputError]


class _Statements(Source):
    """Text put together from parts. An error points at where its part came from."""

    def __init__(self, name: str, parts: Iterable[tuple[str, _Blame]]) -> None:
        texts, self._blames = zip(*parts, strict=True)
        self.name, self.text, self._starts = name, "\n".join(texts), [0]
        for text in texts[:-1]:
            self._starts.append(self._starts[-1] + len(text) + 1)

    def error(self, offset: int, message: str) -> InputError:
        index = bisect_right(self._starts, offset) - 1
        blame: _Blame = self._blames[index]
        return blame(offset - self._starts[index], message)


def listed(items: Iterable[Hashable] | None) -> list[Hashable]:
    return [] if items is None else [items] if isinstance(items, str) else list(items)


def _phrase(keyword: str, text: str, names: Mapping[str, str]) -> Source:
    """In a phrase, a spelling in double quotes stands for its variable."""

    def name(quoted: re.Match[str]) -> str:
        return names.get(quoted[1].replace('\\"', '"'), quoted[0])

    source = Source(re.sub(r'"((?:\\"|[^"])*+)"', name, text), f"<{keyword}>")
    if unknown := re.search(r'"[^"]*"', source.text):
        raise source.error(unknown.start(), f"`{unknown[0]}` is not in the graph")
    if ":" in source.text:
        raise InputError(f"`{keyword}` takes what follows `{keyword}:` in a file, with no colon")
    return source


def _phrases(keyword: str, texts: Phrases, names: Mapping[str, str]) -> list[tuple[str, _Blame]]:
    def blame(source: Source, offset: int, message: str) -> InputError:
        return source.error(max(0, offset - len(keyword) - 1), message)

    sources = [_phrase(keyword, str(text), names) for text in listed(texts)]
    return [(f"{keyword}:{source.text}", partial(blame, source)) for source in sources]


def _setting(sketch: Sketch) -> list[tuple[str, _Blame]]:
    if SETTING not in sketch.carried:
        return []
    source = Source(sketch.carried[SETTING], f"{sketch.source.name}, {SETTING}")
    for statement in parse_tree(source, "problem"):
        keyword = statement.keyword
        if keyword not in ("differs", "policy") and not (keyword == "graph" and statement.label):
            raise source.error(statement.token.start_pos or 0, f"`{keyword}:` does not belong here")
    return [(source.text, source.error)]


def assemble(
    sketch: Sketch,
    query: str | None = None,
    data: Phrases = None,
    policies: Phrases = None,
    differs: Differs = None,
) -> Problem:
    """`query` and `data` replace what the sketch's marks and attributes say."""
    if not sketch.nodes:
        raise sketch.error(None, "the graph has no nodes")
    names = names_for(sketch.nodes)

    def part(text: str, offset: int | None = None) -> tuple[str, _Blame]:
        return text, lambda _, message: sketch.error(offset, message)

    def joined(nodes: Iterable[Hashable]) -> str:
        spellings = [str(node) for node in listed(nodes)]
        if strangers := [each for each in spellings if not (each in names or each.isidentifier())]:
            raise sketch.error(None, f"`{strangers[0]}` is not in the graph")
        return ", ".join(names.get(spelling, spelling) for spelling in spellings)

    parts = [part(f"graph: {'; '.join(names[spelling] for spelling in sketch.nodes)};")]
    for tail, head, bidirected, offset in sketch.edges:
        parts.append(part(f"{names[tail]} {'<->' if bidirected else '->'} {names[head]};", offset))
    parts.append(part(f"latent: {joined(sketch.marked('latent'))}"))
    if differs is not None:
        sources = differs if isinstance(differs, Mapping) else {"": differs}
        for label, changed in sources.items():
            if not re.fullmatch(r"\w*", str(label)):
                raise InputError(f"{label!r} cannot label a source: use letters and digits")
            parts.append(part(f"differs {label}: {joined(changed) or 'none'}"))
    setting = _setting(sketch)
    several = differs is not None or re.search(
        r"\bdiffers\b[^:;]*:", sketch.carried.get(SETTING, "")
    )
    symbol = "P*" if several else "P"
    parts += setting + _phrases("policy", policies, names)

    data = [str(each) for each in listed(data)] or sketch.carried.get(DATA)
    if not data and (selected := sketch.marked("selected")):
        measured = [
            s for s, node in sketch.nodes.items() if not node.marks & {"latent", "selected"}
        ]
        states = ", ".join(f"{names[spelling]}=1" for spelling in selected)
        offset = sketch.nodes[selected[0]].offset
        parts.append(part(f"data: {symbol}({joined(measured)} | {states})", offset))
    parts += _phrases("data", data, names)

    exposures, outcomes = sketch.marked("exposure"), sketch.marked("outcome")
    if not query and exposures and outcomes:
        term = f"{symbol}({joined(outcomes)} | do({joined(exposures)}))"
        parts.append(part(f"query: {term}", sketch.nodes[outcomes[0]].offset))
    parts += _phrases("query", query or sketch.carried.get(QUERY), names)

    labels = {
        names[spelling]: one_line(
            node.label or spelling if names[spelling] == spelling else spelling
        )
        for spelling, node in sketch.nodes.items()
    }
    return read_problem(_Statements(sketch.source.name, parts))._replace(
        title=" ".join(one_line(sketch.title).split()),
        labels={name: label for name, label in labels.items() if label and label != name},
        positions={names[s]: node.position for s, node in sketch.nodes.items() if node.position},
    )


def with_query(problem: Problem, query: str) -> Problem:
    source = _phrase("query", query, {label: name for name, label in problem.labels.items()})
    term = read_expression(source, problem.vocabulary)
    if not isinstance(term, Prob) or term.domain == POLICY:
        raise source.error(0, "a query is one probability term, such as P(y | do(x))")
    return problem._replace(query=term)
