"""An estimand with its numbers put in, as one would work it by hand."""

from collections.abc import Mapping
from itertools import product
from typing import Any

from ..kernel.bits import members
from ..kernel.terms import POLICY, Expr, Inverse, Prob, Sum, Value, children, factors, state_label
from ..models.tables import Undefined
from ..models.text import number
from .frequencies import Frequencies


def length(frequencies: Frequencies, expr: Expr) -> int:
    """How many numbers the working has."""
    times = 1
    for variable in members(expr.bound) if isinstance(expr, Sum) else ():
        times *= len(frequencies.states[variable])
    return times * max(1, sum(length(frequencies, child) for child in children(expr)))


def _shown(value: Any) -> str:
    if isinstance(value, Undefined):
        return "undefined"
    if hasattr(value, "free_symbols"):
        return str(value) if value.is_Atom else f"({value})"
    return number(value)


def worked(frequencies: Frequencies, expr: Expr, at: Mapping[Value, int]) -> str:
    if isinstance(expr, Prob):
        values = dict.fromkeys(members(expr.variables), 0) | dict(expr.values)
        fixed = {
            v: at[v, k] if k >= 0 else frequencies.states[v].index(state_label(k))
            for v, k in values.items()
        }
        if expr.domain == POLICY:
            return _shown(frequencies.probability(expr, fixed).cells.item())
        joint = frequencies.tally(frequencies.sample_for(expr), expr.variables)
        above, below = (
            table.at(fixed).cells.item() for table in (joint, joint.summed(members(expr.outcome)))
        )
        return _shown(above) if below == 1 else f"{_shown(above)}/{_shown(below)}"
    if isinstance(expr, Sum):
        bound = [(variable, 0) for variable in members(expr.bound)]
        inside = {(v, k + (expr.bound >> v & 1)): state for (v, k), state in at.items()}
        cases = product(*(range(len(frequencies.states[variable])) for variable, _ in bound))
        return " + ".join(
            worked(frequencies, expr.body, inside | dict(zip(bound, case, strict=True)))
            for case in cases
        )
    above = [f for f in factors(expr) if not isinstance(f, Inverse)]
    texts = [
        f"({worked(frequencies, f, at)})" if isinstance(f, Sum) else worked(frequencies, f, at)
        for f in above
    ]
    below = [
        f" ÷ ({worked(frequencies, f.base, at)})" for f in factors(expr) if isinstance(f, Inverse)
    ]
    return (" × ".join(texts) or "1") + "".join(below)
