"""Formulas as sympy expressions."""

from collections.abc import Mapping
from itertools import count
from typing import Any, TypeAlias

import sympy

from ..kernel.bits import members
from ..kernel.terms import Expr, Inverse, Prob, Sum, Value, free_values, state_label
from ..syntax.printer import Printer
from ..syntax.problem import Problem
from ..syntax.source import InputError

_Values: TypeAlias = Mapping[Value, Any]


class _Converter:
    def __init__(self, problem: Problem, where: Mapping[Expr, Expr], sizes: list[Any]) -> None:
        self.printer, self.where, self.sizes = Printer(problem.diagram), where, sizes
        self._terms: dict[tuple[Prob, tuple[Any, ...]], Any] = {}

    def symbol(self, variable: int, primes: int) -> Any:
        return sympy.Symbol(self.printer.value(variable, primes))

    def convert(self, expr: Expr, values: _Values) -> Any:
        if isinstance(expr, Prob):
            return self._term(expr, values)
        if isinstance(expr, Inverse):
            return 1 / self.convert(expr.base, values)
        if isinstance(expr, Sum):
            return self._sum(expr, values)
        return sympy.Mul(*(self.convert(factor, values) for factor in expr.factors))

    def _sum(self, expr: Sum, values: _Values) -> Any:
        inside = {(v, k + (expr.bound >> v & 1)): value for (v, k), value in values.items()}
        limits, taken = [], set(values.values())
        for variable in self.printer.in_order(expr.bound):
            candidates = (self.symbol(variable, primes) for primes in count())
            inside[variable, 0] = next(symbol for symbol in candidates if symbol not in taken)
            limits.append((inside[variable, 0], 0, self.sizes[variable] - 1))
        return sympy.Sum(self.convert(expr.body, inside), *limits)

    def _term(self, term: Prob, values: _Values) -> Any:
        marked = dict(term.values)
        arguments = {}
        for variable in (v for part in term[:3] for v in self.printer.in_order(part)):
            value = marked.get(variable, 0)
            arguments[variable] = _state(value) if value < 0 else values[variable, value]
        key = term, tuple(arguments.values())
        if key not in self._terms:
            if (defined := term.instance_of(self.where)) is None:
                function = sympy.Function(self.printer.distribution(term.at(())))
                self._terms[key] = function(*arguments.values())
            else:
                # A definition holds at any of its further free values, so take the first state.
                definition = self.where[defined]
                inner = dict.fromkeys(free_values(definition), sympy.Integer(0))
                inner |= {
                    (variable, 0): arguments[variable] for variable in members(term.variables)
                }
                self._terms[key] = self.convert(definition, inner)
        return self._terms[key]


def _state(value: int) -> Any:
    label = state_label(value)
    return sympy.Integer(int(label)) if label.removeprefix("-").isdecimal() else sympy.Symbol(label)


def to_sympy(formula: Any, states: int | Mapping[str, int] | None = None) -> Any:
    """A `Formula`, or a `Result`'s estimand with its `where` parts written in.

    Each distribution is a function named as in `data:`, which takes values in that order. A sum
    over Z runs from 0 to one less than its number of `states`, or than the symbol `|Z|`.
    """
    where = {}
    if hasattr(formula, "estimand"):
        if formula.estimand is None:
            raise InputError(f"there is no estimand: the verdict is {formula.verdict}")
        where = {each.lhs: each.rhs for each in formula.derivation.definitions}
        formula = formula.estimand
    if (problem := getattr(formula, "problem", None)) is None:
        raise InputError("expected what `derive` returns, or its `estimand`")
    sizes = [states if isinstance(states, int) else None] * len(problem.diagram.names)
    for name, size in states.items() if isinstance(states, Mapping) else ():
        for variable in members(problem.vocabulary.listed([name])):
            sizes[variable] = size
    if any(size is not None and size < 1 for size in sizes):
        raise InputError("a variable needs at least one state")
    names = problem.diagram.names
    limits = [size or sympy.Symbol(f"|{name}|") for name, size in zip(names, sizes, strict=True)]
    converter = _Converter(problem, where, limits)
    free = {value: converter.symbol(*value) for value in free_values(formula.expr)}
    return converter.convert(formula.expr, free)
