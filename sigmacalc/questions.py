"""The questions of `ask:` statements, as functions. Each takes a problem and returns an `Answer`.

Variables are given as a list of names, or as one text such as "A, B".
"""

from .exercises.answers import Answer
from .exercises.separation import independences, rule_applies, separated
from .exercises.sets import instruments, is_valid_set, valid_sets
from .exercises.structure import districts, factorisation, projection
from .exercises.transfer import (
    covariate_shift,
    directly_transportable,
    identify,
    markov_blanket,
    robust_predictor,
    trivially_transportable,
)

__all__ = [
    "Answer",
    "covariate_shift",
    "directly_transportable",
    "districts",
    "factorisation",
    "identify",
    "independences",
    "instruments",
    "is_valid_set",
    "markov_blanket",
    "projection",
    "robust_predictor",
    "rule_applies",
    "separated",
    "trivially_transportable",
    "valid_sets",
]
