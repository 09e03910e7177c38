"""Problems, proofs and expressions from text."""

import re
from collections.abc import Iterator, Sequence

from ..kernel.terms import POLICY, Expr, Prob
from .chains import ChainReader
from .declarations import Declarations
from .expressions import ONE_MEAN, ExpressionReader, nodes_in
from .names import Vocabulary
from .probability import TermReader, is_do
from .problem import Problem, Written, policy_statements
from .source import Excerpt, Joined, Source
from .symbols import HAT, HEAD
from .tree import (
    STATEMENTS_ALL,
    Element,
    Item,
    Node,
    Statement,
    StepTree,
    as_node,
    parse_tree,
    position,
)

_Proof = tuple[Source, list[list[StepTree]]]


def read_problem(source: Source, proof: Source | None = None) -> Problem:
    """Read a problem file. A `proof` from another file replaces the problem's own."""
    if proof and has_statements(proof):
        source, proof = Joined(source, proof), None
    statements: list[Statement] = parse_tree(source, "problem")
    if isinstance(source, Joined):
        statements = list(_submitted(statements, source))
    declarations = Declarations(source, statements)
    for statement in statements:
        if statement.label and statement.keyword not in ("graph", "differs", "set", "model"):
            raise declarations.error(statement.token, f"`{statement.keyword}:` takes no label")
    proofs, passed_over = _proof_trees(source, declarations, proof)
    stated = declarations.items("data") + declarations.items("query")
    written: list[tuple[Source, Sequence[Element]]] = [(source, stated)]
    written += [(text, s.expression) for text, trees in proofs for tree in trees for s in tree]
    vocabulary = declarations.vocabulary(
        starred=_all_starred(stated or [e for _, elements in written for e in elements]),
        inline=[(text, node) for text, elements in written for node in _inline(elements)],
    )
    diagram = vocabulary.diagram
    data = [_term(source, vocabulary, item, "data") for item in declarations.items("data")]
    if not declarations.of("data") and len(diagram.domains) == 1:
        data = [Prob(diagram.variables & ~diagram.latent)]
    queries = declarations.items("query")
    terms = [_term(source, vocabulary, item, "query") for item in queries]
    for item, term in zip(queries, terms, strict=True):
        if term != terms[0]:
            raise declarations.error(item, "a problem has one query; put this one in its own file")
    query = terms[0] if terms else None
    chains = []
    for text, trees in proofs:
        reader = ChainReader(text, vocabulary, query)
        for tree in trees:
            reader.add(tree)
        chains += reader.chains
        passed_over += reader.passed_over
    tables, questions, weights = (
        tuple(Written(source, block) for block in declarations.of(keyword))
        for keyword in ("table", "ask", "weights")
    )
    problem = Problem(
        vocabulary,
        tuple(dict.fromkeys(study for study in data if study.outcome)),
        query,
        " ".join(_title(statement) for statement in declarations.of("title")),
        tuple(chains),
        (proof or source).name,
        tuple(Written(source, block) for block in declarations.of("model") if not proof),
        tables,
        questions,
        weights,
        passed_over=tuple(sorted(set(passed_over))),
    )
    if not declarations.of("label") and not declarations.of("position"):
        return problem
    from .appearance import read_labels, read_positions

    declarations.source = source  # reading a proof's policies may have changed it
    return problem._replace(
        labels=read_labels(declarations, vocabulary),
        positions=read_positions(declarations, vocabulary),
    )


def has_statements(source: Source) -> bool:
    """Whether a text is in the format of a problem file, rather than a bare proof."""
    keywords = "|".join(STATEMENTS_ALL)
    return bool(
        re.match(rf"(?:\s|#.*+)*+({keywords})( ?\*|[ \t]+\w+)?[ \t]*:", source.text, re.IGNORECASE)
    )


def _submitted(statements: Sequence[Statement], source: Joined) -> Iterator[Statement]:
    """A submission brings its proofs and its notation, and cannot change the problem."""
    for statement in statements:
        if position(statement.token) < source.seam:
            kept = statement.keyword not in ("proof", "model")
        elif statement.keyword == "selection":
            names = (re.escape(as_node(item).symbol) for item in statement.body)
            kept = not any(re.search(rf"\b{name}\b", source.first.text) for name in names)
        else:
            kept = statement.keyword in ("proof", "model", "policy", "set")
        if kept:
            yield statement


def read_expression(source: Source, vocabulary: Vocabulary) -> Expr:
    return _read_line(source, vocabulary)[0]


def read_equation(left: Source, right: Source, vocabulary: Vocabulary) -> tuple[Expr, Expr]:
    (lhs, mean), (rhs, other_mean) = (_read_line(side, vocabulary) for side in (left, right))
    if mean != other_mean:
        raise right.error(0, ONE_MEAN)
    return lhs, rhs


def _read_line(source: Source, vocabulary: Vocabulary) -> tuple[Expr, int]:
    from .layout import expression_text

    plain = expression_text(source, " ".join(vocabulary.diagram.names))
    return ExpressionReader(plain, vocabulary).read_line(parse_tree(plain, "expression"))


def read_regime(source: Source, vocabulary: Vocabulary) -> tuple[int, int]:
    """The actions and the policies in a text such as `do(X), sigma`."""
    wrapped = Excerpt(source, [(0, "P(y; "), (0, source.text), (len(source.text), ")")])
    reader = TermReader(wrapped, vocabulary, {})
    node, *rest = parse_tree(wrapped, "expression")
    for item in node.arguments.regime:
        reader.regime_item(as_node(item))
    if rest or reader.computed:
        raise source.error(0, "expected actions and policies, such as `do(X), sigma`")
    return reader.do, reader.policies


def with_proofs_as_comments(source: Source, problem: Problem) -> str:
    """A file's text with its proofs set aside, and the policies that they spelled out declared."""
    text = source.text
    for statement in reversed(parse_tree(source, "problem")):
        if statement.keyword == "proof":
            start, end = position(statement.token), statement.token.end_pos
            text = text[:start] + re.sub(r"(?m)^(?=.)", "# ", text[start:end]) + text[end:]
    text = text.rstrip("\n") + "\n"
    if read_problem(Source(text)).diagram.policies != problem.diagram.policies:
        text += "".join(f"{line}\n" for line in policy_statements(problem))
    return text


def _title(statement: Statement) -> str:
    text = re.sub(r"(?<!\\)#(?!\d).*", "", statement.token.partition(":")[2])
    return " ".join(re.sub(r"\\#(?!\d)", "#", text).split())


def _proof_trees(
    source: Source, declarations: Declarations, separate: Source | None
) -> tuple[list[_Proof], list[int]]:
    blocks = declarations.of("proof")
    if not blocks and separate is None:
        return [], []
    from .layout import proof_texts

    spans = [(position(b.token) + b.token.index(":") + 1, b.token.end_pos or 0) for b in blocks]
    names = " ".join(" ".join(chain) for graph in declarations.of("graph") for chain in graph.body)
    texts, passed_over = proof_texts(separate or source, None if separate else spans, names)
    return [(text, parse_tree(text, "proof")) for text in texts], passed_over


def _all_starred(elements: Sequence[Element]) -> bool:
    heads = [HEAD.fullmatch(node.symbol) for node in nodes_in(elements, False) if node.arguments]
    return any(heads) and all(head["star"] for head in heads if head and head["letter"] != HAT)


def _inline(elements: Sequence[Element]) -> Iterator[Node]:
    """Policies that terms spell out, as in do(X = g(Z)) or `; sigma_X = g(z)`."""
    for node in nodes_in(elements, False):
        function = node.value
        if isinstance(function, Node) and function.arguments and not is_do(function):
            if function.symbol != HAT:
                target = re.sub(r"^(sigma|σ)\^?\*?_", "", node.symbol)
                subscript = (
                    node.subscript[0] if node.subscript else node.symbol.update(value=target)
                )
                yield Node(as_node(subscript).symbol, value=function)


def _term(source: Source, vocabulary: Vocabulary, item: Item, keyword: str) -> Prob:
    reader = ExpressionReader(source, vocabulary, whole_policies=True)
    term = reader.read([item])
    if not isinstance(term, Prob) or term.domain == POLICY or as_node(item).value is not None:
        raise reader.error(item, f"`{keyword}:` takes probability terms, such as P(y | do(x))")
    if keyword == "query":
        return term
    if latent := term.variables & vocabulary.diagram.latent:
        name = vocabulary.diagram.names[latent.bit_length() - 1]
        raise reader.error(item, f"{name} is latent, so no study can have it")
    return term.unprimed
