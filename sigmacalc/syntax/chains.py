"""Chains of equalities from their parse trees, with what only their terms can settle."""

from collections.abc import Sequence
from functools import partial

from ..kernel.terms import POLICY, Expr, Prob, terms_in
from .expressions import ONE_MEAN, ExpressionReader
from .names import Vocabulary
from .problem import Chain, Step
from .source import Source
from .tree import ANSWER, ASIDE, StepTree, position


def read_chains(
    source: Source, vocabulary: Vocabulary, trees: Sequence[list[StepTree]], query: Prob | None
) -> list[Chain]:
    read = partial(_chain, source, vocabulary)
    done: list[tuple[list[StepTree], Chain]] = []
    main = 0  # the last chain that was no aside
    for tree in trees:
        chain, mark = read(tree), _reasons(tree[0])[:1]
        if mark == (ANSWER,):
            starts = [query] * bool(query) + [each.start for _, each in reversed(done)]
            line = source.line(position(tree[0].expression[0]))
            chain = _as_answer(chain.start, line, [start for start in starts if start])
        elif mark == (ASIDE,) and done and (own := _own_steps(chain, done[main][1])):
            longer = done[main][0] + tree[1 + own :]
            done[main], tree = (longer, read(longer)), tree[: 1 + own]
            chain = read(tree)
        elif mark != (ASIDE,) or chain.steps[1:]:
            main = len(done)
        done.append((tree, chain))
    return [chain for _, chain in done]


def _as_answer(answer: Expr, line: int, questions: Sequence[Expr]) -> Chain:
    """An answer is to whichever question has most nearly its free values."""
    question = min(
        questions, key=lambda each: (each.free[0] ^ answer.free[0]).bit_count(), default=answer
    )
    return Chain(question, (Step(line, answer),))


def _own_steps(aside: Chain, main: Chain) -> int | None:
    """How many steps an aside has, if the rows after it plainly go on with the main chain."""
    own = sum(step.line == aside.steps[0].line for step in aside.steps)
    if own == len(aside.steps):
        return None
    free = aside.steps[own].expr.free[0]
    ours = aside.start.free[0], aside.steps[own - 1].expr.free[0]
    return own if free in (main.start.free[0], main.end.free[0]) and free not in ours else None


def _reasons(step: StepTree) -> tuple[str, ...]:
    return tuple(reason.removeprefix("by").strip() for reason in step.reasons)


def _chain(
    source: Source, vocabulary: Vocabulary, tree: Sequence[StepTree], whole_policies: bool = False
) -> Chain:
    reader = partial(ExpressionReader, source, vocabulary, whole_policies=whole_policies)
    start, mean = reader().read_line(tree[0].expression)
    steps = []
    for step in tree[1:]:
        expr, own_mean = reader(start).read_line(step.expression)
        if own_mean != mean:
            raise source.error(position(step.equals or step.expression[0]), ONE_MEAN)
        steps.append(Step(source.line(position(step.expression[0])), expr, _reasons(step)))
    chain = Chain(start, tuple(steps))
    # Pearl writes the policy as do(X = g(z)). That is meant if the z is gone by the end.
    inputs = (term.given for term in terms_in(start) if term.domain == POLICY)
    if not whole_policies and any(each & start.free[0] & ~chain.end.free[0] for each in inputs):
        return _chain(source, vocabulary, tree, whole_policies=True)
    return chain
