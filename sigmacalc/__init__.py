"""A proof system for causal inference: derive and check results in the σ-calculus."""

from .api import (
    check,
    decide,
    derive,
    derive_all,
    draw,
    equal,
    estimate,
    exercises_on,
    hint,
    invariant,
    iv,
    load,
    render,
    rewrite,
    solve,
    suggest,
)
from .building import build
from .results import Formula, Result
from .syntax.inputs import parse
from .syntax.problem import Problem
from .syntax.source import InputError

__all__ = [
    "Formula",
    "InputError",
    "Problem",
    "Result",
    "build",
    "check",
    "decide",
    "derive",
    "derive_all",
    "draw",
    "equal",
    "estimate",
    "exercises_on",
    "hint",
    "invariant",
    "iv",
    "load",
    "parse",
    "render",
    "rewrite",
    "solve",
    "suggest",
]
