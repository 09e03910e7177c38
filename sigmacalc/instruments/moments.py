"""The moment estimator, LIML and SpaceIV. All of them work from two small Gram matrices."""

from collections.abc import Sequence
from itertools import combinations
from math import comb

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, fdtrc

from ..syntax.source import InputError
from .data import Array, Candidate, Columns, Fit, accepted

MAX_SUBSETS = 2_000_000
_GUARD_LEVEL = 0.01
_COLLINEAR = 1e-10
_BATCH = 20_000
# A rival set whose likelihood-ratio statistic is within this of the best fits as well as it.
_AS_GOOD = 2.0


class Grams:
    """ZᵀPZ and ZᵀZ, for Z = [Y, X] centred and scaled, and P the projection onto the instruments."""

    def __init__(self, columns: Columns) -> None:
        self.columns, self.m = columns, columns.instruments.shape[1]
        self.freedom = len(columns.outcome) - self.m - 1
        joint = np.column_stack([columns.instruments, columns.outcome, columns.covariates])
        self.scale = joint.std(0)[self.m :]
        gram = np.atleast_2d(np.corrcoef(joint, rowvar=False))
        own, cross = gram[: self.m, : self.m], gram[: self.m, self.m :]
        if np.linalg.eigvalsh(own)[0] < _COLLINEAR:
            raise InputError("the instruments are collinear: leave one out")
        self.explained, self.whole = cross.T @ np.linalg.solve(own, cross), gram[self.m :, self.m :]

    def _smallest(self, subsets: NDArray[np.int64]) -> tuple[Array, Array]:
        """For each set of columns, the least ratio rᵀPr / rᵀNr, and the combination r that has it."""
        index = subsets[:, :, None], subsets[:, None, :]
        # The ridge keeps collinear sets solvable. Their ratio is then 0, which the guard refuses.
        root = np.linalg.inv(
            np.linalg.cholesky(self.whole[index] + _COLLINEAR * np.eye(subsets.shape[1]))
        )
        shares, vectors = np.linalg.eigh(root @ self.explained[index] @ root.mT)
        least = np.clip(shares[:, 0], 0, 1 - _COLLINEAR)
        return least / (1 - least), (root.mT @ vectors[:, :, :1])[:, :, 0]

    def is_strong(self, subsets: NDArray[np.int64], level: float) -> NDArray[np.bool_]:
        """The rank guard: whether the instruments move each set's covariates in all directions."""
        limit = chdtri(self.m - subsets.shape[1] + 1, level)
        return np.asarray(self.freedom * self._smallest(subsets + 1)[0] > limit)

    def liml(self, subsets: NDArray[np.int64]) -> tuple[Array, Array]:
        """Each set's Anderson–Rubin statistic, and the coefficients that make it least."""
        ratios, vectors = self._smallest(
            np.column_stack([np.zeros(len(subsets), dtype=int), subsets + 1])
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            slopes = -vectors[:, 1:] / vectors[:, :1] * self.scale[0] / self.scale[subsets + 1]
        return np.where(np.isfinite(slopes).all(1), ratios * self.freedom / self.m, np.inf), slopes

    def candidate(self, subset: Sequence[int], slopes: Array, statistic: float) -> Candidate:
        own = dict(zip(subset, slopes.tolist(), strict=True))
        coefficients = {
            name: own.get(column, 0.0) for column, name in enumerate(self.columns.names)
        }
        return Candidate(coefficients, float(fdtrc(self.m, self.freedom, statistic)))


def all_covariates(columns: Columns, alpha: float, use_liml: bool) -> Fit:
    """The moment estimator, which is two-stage least squares, or LIML."""
    method, grams = "LIML" if use_liml else "Moment estimator", Grams(columns)
    everything = np.arange(len(columns.names))[None]
    if grams.m < everything.size or not grams.is_strong(everything, _GUARD_LEVEL)[0]:
        message = (
            "The instruments do not move the covariates in every direction, so "
            "many slopes fit. If few covariates matter, try SpaceIV."
        )
        return Fit(method, "not-identified", message, notes=columns.notes)
    (statistic,), (slopes,) = grams.liml(everything)
    if not use_liml:
        slopes = (
            np.linalg.solve(grams.explained[1:, 1:], grams.explained[1:, 0])
            * grams.scale[0]
            / grams.scale[1:]
        )
    best = grams.candidate(everything[0].tolist(), slopes, statistic)
    if best.p_value < alpha:
        message = (
            "No slopes make the residuals uncorrelated with "
            f"the instruments (p = {best.p_value:.3g})."
        )
        return Fit(method, "rejected", message, candidates=[best], notes=columns.notes)
    return accepted(
        method,
        "estimated",
        f"The Anderson–Rubin test accepts it (p = {best.p_value:.3g}).",
        columns,
        best,
    )


def _best_of_size(grams: Grams, size: int, guard: bool) -> tuple[list[Candidate], int]:
    """The admitted sets with the least statistics, and how many of them fit as well as the first."""
    count = len(grams.columns.names)
    subsets = np.array(list(combinations(range(count), size)), dtype=int).reshape(
        comb(count, size), size
    )
    batches = np.array_split(subsets, len(subsets) // _BATCH + 1)
    if guard and size:
        batches = [batch[grams.is_strong(batch, _GUARD_LEVEL / len(subsets))] for batch in batches]
    statistics, slopes = (
        np.concatenate(parts) for parts in zip(*map(grams.liml, batches), strict=True)
    )
    subsets, order = np.concatenate(batches), np.argsort(statistics, kind="stable")[:5]
    order = order[np.isfinite(statistics[order])]
    close = sum(statistics[i] < statistics[order[0]] + _AS_GOOD / grams.m for i in order)
    return [grams.candidate(subsets[i].tolist(), slopes[i], statistics[i]) for i in order], close


def _support(candidate: Candidate) -> str:
    return f"{{{', '.join(name for name, slope in candidate.coefficients.items() if slope)}}}"


def space_iv(columns: Columns, alpha: float, max_size: int, guard: bool) -> Fit:
    """The smallest set of covariates that the Anderson–Rubin test accepts (Pfister and Peters 2022)."""
    grams, count, notes = Grams(columns), len(columns.names), columns.notes
    last: list[Candidate] = []
    for size in range(1, min(max_size, count, grams.m) + 1):
        if comb(count, size) > MAX_SUBSETS:
            raise InputError(
                f"there are over {MAX_SUBSETS:,} sets of {size} covariates: lower the largest size"
            )
        found, close = _best_of_size(grams, size, guard)
        last, passing = found[:1] or last, [each for each in found if each.p_value >= alpha]
        if size == 1 and passing[1:close]:
            (nothing,), _ = _best_of_size(grams, 0, guard)
            if nothing.p_value >= alpha:
                message = f"No covariate is needed (p = {nothing.p_value:.3g})."
                return accepted("SpaceIV", "estimated", message, columns, nothing)
        if passing[1:close]:
            message = (
                f"Several sets of {size} fit equally well, and "
                "the instruments cannot tell them apart."
            )
            return Fit("SpaceIV", "not-identified", message, candidates=passing, notes=notes)
        if passing:
            best, *others = passing
            message = (
                "The smallest set that the Anderson–Rubin test accepts is "
                f"{_support(best)} (p = {best.p_value:.3g})."
            )
            if others:
                message += f" It also accepts {', '.join(map(_support, others))}, which fit worse."
            fit = accepted("SpaceIV", "estimated", message, columns, best)
            return fit._replace(candidates=others)
    if not last:
        return Fit(
            "SpaceIV", "not-identified", "The instruments move no covariate enough.", notes=notes
        )
    message = (
        f"The test rejects every set of up to {size} covariates: more of them "
        "matter, an instrument is invalid, or the effect is not linear."
    )
    return Fit("SpaceIV", "rejected", message, candidates=last, notes=notes)
