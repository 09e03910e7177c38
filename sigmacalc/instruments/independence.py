"""Independence IV: the function whose residuals are independent of the instruments.

This is HSIC-X (Saengkyongam, Henckel, Pfister and Peters 2022). Rows are taken in blocks, and the
blocks' statistics added, so that time grows with the rows and not with their square.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import TypeAlias

import numpy as np
from scipy.optimize import minimize
from scipy.spatial.distance import pdist, squareform
from scipy.special import gammaincc

from ..syntax.names import Names
from ..syntax.source import InputError, suggestion
from .data import Array, Candidate, Columns, Fit, accepted

Basis: TypeAlias = str | Iterable[str] | Mapping[str, Callable[[Mapping[str, Array]], Array]]

MAX_ROWS = 20_000
_BLOCK = 1000
_DISCRETE_UP_TO = 10
_RESTARTS = 4
_BANDWIDTH_UPDATES = 4
_DEPENDENCE_LEVEL = 0.01
_PENALTIES = (1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 1e-5, 1e-6)


def in_basis(columns: Columns, basis: Basis) -> Columns:
    """Products such as `X1^2*X2`, or named functions of the columns, in place of the covariates."""
    known = dict(zip(columns.names, columns.covariates.T, strict=True))

    def monomial(text: str) -> Array:
        found = np.ones(len(columns.outcome))
        for factor in text.replace("**", "^").split("*"):
            name, power = re.findall(r"(?s)^\s*(.*?)\s*(?:\^\s*(\d)\s*)?$", factor)[0]
            if (column := Names(known.items()).get(name)) is None:
                raise InputError(
                    f"`{name}` in the basis is not a covariate{suggestion(name, known)}"
                )
            found = found * column ** int(power or 1)
        return found

    if isinstance(basis, Mapping):
        features = {
            name: np.asarray(function(known), dtype=float) for name, function in basis.items()
        }
    else:
        features = {
            text.strip(): monomial(text)
            for text in (basis.split(",") if isinstance(basis, str) else basis)
        }
    if not features or any(
        own.shape != columns.outcome.shape or not np.isfinite(own).all() or not own.std()
        for own in features.values()
    ):
        raise InputError(
            "each function of the basis must give a finite number for each row, and not be constant"
        )
    return columns._replace(
        covariates=np.column_stack(list(features.values())), names=list(features)
    )


def _width(points: Array) -> float:
    """The squared bandwidth: half the median squared distance."""
    squared = pdist(points[:300].reshape(len(points[:300]), -1), "sqeuclidean")
    return float(np.median(squared[squared > 0])) / 2 if squared.any() else 1.0


def _centred(kernel: Array) -> Array:
    return np.asarray(kernel - kernel.mean(0) - kernel.mean(1, keepdims=True) + kernel.mean())


def _gaussian(values: Array, width: float) -> Array:
    scaled = values / np.sqrt(2 * width)
    kernel = np.subtract.outer(scaled, scaled)
    np.negative(np.square(kernel, out=kernel), out=kernel)
    return np.asarray(np.exp(kernel, out=kernel))


class _Hsic:
    def __init__(self, instruments: Array) -> None:
        points = instruments / instruments.std(0)
        discrete = len(np.unique(points, axis=0)) <= _DISCRETE_UP_TO
        count = len(points) // _BLOCK + bool(len(points) % _BLOCK)
        self.blocks = [slice(start, None, count) for start in range(count)]
        distances = (squareform(pdist(points[block], "sqeuclidean")) for block in self.blocks)
        self.kernels = [
            _centred((d == 0) * 1.0 if discrete else np.exp(-d / (2 * _width(points))))
            for d in distances
        ]

    def with_gradient(self, residuals: Array, width: float) -> tuple[float, Array]:
        """The mean HSIC of the blocks, and its derivative in each residual."""
        value, gradient = 0.0, np.zeros_like(residuals)
        for block, other in zip(self.blocks, self.kernels, strict=True):
            own, scale = residuals[block], other.size * len(self.blocks)
            weighted = _gaussian(own, width)
            weighted *= other
            sums = weighted.sum(1)
            value += sums.sum() / scale
            gradient[block] = 2 * (weighted @ own - own * sums) / (width * scale)
        return value, gradient

    def p_value(self, residuals: Array) -> float:
        """The gamma approximation of Gretton and others (2007)."""
        statistic = mean = variance = 0.0
        for block, other in zip(self.blocks, self.kernels, strict=True):
            own, n = _centred(_gaussian(residuals[block], _width(residuals))), len(other)
            products = own * other
            statistic += products.sum() / n
            mean += own.trace() * other.trace() / (n * (n - 1))
            spread = (np.square(products).sum() - np.square(products.diagonal()).sum()) / (
                n * (n - 1)
            )
            variance += 2 * n * (n - 4) * (n - 5) / ((n - 1) * (n - 2) * (n - 3)) * spread
        return (
            float(gammaincc(mean**2 / variance, statistic * mean / variance))
            if variance > 0
            else 1.0
        )


class _Problem:
    """The features and the outcome, standardised and in a seeded order."""

    def __init__(self, columns: Columns, seed: int) -> None:
        self.random, self.columns = np.random.default_rng(seed), columns
        order = self.random.permutation(len(columns.outcome))
        self.instruments, self.features, self.outcome = (
            ((a - a.mean(0)) / a.std(0))[order]
            for a in (columns.instruments, columns.covariates, columns.outcome)
        )
        self.hsic = _Hsic(self.instruments)

    def _descend(self, slopes: Array, penalty: float) -> Array:
        def objective(slopes: Array, width: float) -> tuple[float, Array]:
            residuals = self.outcome - self.features @ slopes
            value, gradient = self.hsic.with_gradient(residuals, width)
            value, gradient = (
                value + penalty * np.mean(residuals**2),
                gradient + 2 * penalty * residuals / len(residuals),
            )
            return 1000 * float(value), -1000 * self.features.T @ gradient

        for _ in range(_BANDWIDTH_UPDATES):
            width, before = _width(self.outcome - self.features @ slopes), slopes
            # With the bandwidth fixed, huge residuals look independent, so each round stays near.
            bounds = [(slope - 1, slope + 1) for slope in slopes]
            slopes = minimize(
                objective,
                slopes,
                (width,),
                "L-BFGS-B",
                jac=True,
                bounds=bounds,
                options={"maxfun": 40, "ftol": 1e-6},
            ).x
            if np.abs(slopes - before).max() < 0.01:
                break
        return slopes

    def fit(self, alpha: float, penalty: float, restarts: int) -> Candidate:
        """From least squares; then from random starts, for as long as the test rejects."""
        start = np.linalg.lstsq(self.features, self.outcome)[0]
        tried: list[tuple[float, Array]] = []
        while len(tried) <= restarts and not (tried and tried[-1][0] >= alpha):
            slopes = self._descend(
                start + bool(tried) * self.random.normal(size=len(start)), penalty
            )
            tried.append((self.hsic.p_value(self.outcome - self.features @ slopes), slopes))
        p_value, slopes = max(tried, key=lambda pair: pair[0])
        slopes = slopes * self.columns.outcome.std() / self.columns.covariates.std(0)
        return Candidate(dict(zip(self.columns.names, slopes.tolist(), strict=True)), p_value)

    def has_free_direction(self) -> bool:
        """Whether a feature, or the mixture least correlated with the instruments, ignores them."""
        weakest = np.linalg.svd(self.instruments.T @ self.features)[2][-1]
        mixtures = [*self.features.T, self.features @ weakest]
        return any(
            own.std() < 1e-8 or self.hsic.p_value(own) >= _DEPENDENCE_LEVEL for own in mixtures
        )


def hsic_x(columns: Columns, alpha: float, penalty: float | str, seed: int) -> Fit:
    """`penalty` weights the squared error; "auto" takes the largest that the test accepts."""
    if not 20 <= len(columns.outcome) <= MAX_ROWS:
        raise InputError(f"HSIC-X takes 20 to {MAX_ROWS:,} rows")
    problem, method = _Problem(columns, seed), "HSIC-X-pen" if penalty else "HSIC-X"
    if not penalty and problem.has_free_direction():
        message = (
            "Some mixture of the covariates seems independent of the instruments, so "
            "many functions fit. A penalty picks the one that predicts best."
        )
        return Fit(method, "not-identified", message, notes=columns.notes)
    for weight in _PENALTIES if isinstance(penalty, str) else [penalty]:
        best = problem.fit(alpha, weight, 0 if isinstance(penalty, str) else _RESTARTS)
        if best.p_value >= alpha:
            message = f"The residuals pass the test of independence (p = {best.p_value:.3g})."
            if penalty:
                message += (
                    f" With the penalty {weight:g}, this is an invariant "
                    "predictor, and need not be the causal effect."
                )
            return accepted(
                method, "predictive" if penalty else "estimated", message, columns, best
            )
    message = (
        "No function was found whose residuals are independent "
        f"of the instruments (p = {best.p_value:.3g})."
    )
    return Fit(method, "rejected", message, candidates=[best], notes=columns.notes)
