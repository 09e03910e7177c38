"""Problems from Python objects."""

import re
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

from .syntax.inputs import parse
from .syntax.problem import Problem
from .syntax.source import InputError

Edge = tuple[Hashable, Hashable]


def _name(node: object) -> str:
    if not re.fullmatch(r"[^\W\d]\w*", str(node)):
        raise InputError(f"{node!r} cannot be a name: use letters, digits and underscores")
    return str(node)


def _names(nodes: Iterable[Hashable]) -> str:
    return ", ".join(map(_name, [nodes] if isinstance(nodes, str) else nodes))


def _phrases(keyword: str, texts: Iterable[str]) -> list[str]:
    phrases = [texts] if isinstance(texts, str) else list(texts)
    if any(":" in phrase for phrase in phrases):
        raise InputError(f"`{keyword}` takes what follows `{keyword}:` in a file, with no colon")
    return [f"{keyword}: {phrase}" for phrase in phrases]


def build(
    arrows: Iterable[Edge] | Any,
    *,
    confounded: Iterable[Edge] = (),
    variables: Iterable[Hashable] = (),
    latent: Iterable[Hashable] = (),
    differs: Mapping[Hashable, Iterable[Hashable]] | Iterable[Hashable] | None = None,
    policies: Iterable[str] = (),
    data: Iterable[str] = (),
    query: str | None = None,
    title: str = "",
) -> Problem:
    """`arrows` is a networkx `DiGraph` or pairs (cause, effect); `variables` adds lone ones.

    `differs` lists the variables for an unmarked source, or maps each source's label to them.
    """
    graph: Any = arrows
    if hasattr(graph, "is_directed"):
        if not graph.is_directed():
            raise InputError("the graph must be directed; pass bidirected edges as `confounded`")
        variables, arrows = [*graph.nodes, *variables], graph.edges()
    edges = [f"{_name(tail)} -> {_name(head)}" for tail, head in arrows]
    edges += [f"{_name(one)} <-> {_name(other)}" for one, other in confounded]
    lines = [f"graph: {'; '.join([*map(_name, variables), *edges])}", f"latent: {_names(latent)}"]
    if differs is not None:
        for label, changed in (differs if isinstance(differs, Mapping) else {"": differs}).items():
            lines.append(f"differs {_name(f'_{label}')[1:]}: {_names(changed) or 'none'}")
    lines += _phrases("policy", policies) + _phrases("data", data) + _phrases("query", query or ())
    return parse("\n".join(lines))._replace(title=" ".join(title.split()))
