"""Why there is no estimand, in words."""

from collections.abc import Collection

from ..kernel.conditions import GRAPH_RULES
from ..kernel.theorem import Rule
from ..provers.blocks import Fault, Miss
from ..provers.driver import Outcome, TooLarge
from ..provers.obstruction import Obstruction
from ..syntax.printer import Printer
from ..syntax.problem import Problem

_NAMES_LISTED = 12


def listed(printer: Printer, variables: int) -> str:
    *names, last = printer.names(variables).split(", ")
    if len(names) >= _NAMES_LISTED:
        names, last = names[: _NAMES_LISTED - 2], f"{len(names) - _NAMES_LISTED + 3} more"
    return f"{', '.join(names)} and {last}" if names else last


def _study(printer: Printer, miss: Miss, problem: Problem) -> str:
    text = printer.distribution(miss.study)
    return text if len(text) <= 60 else f"Study {problem.data.index(miss.study) + 1}"


def _obstruction(printer: Printer, problem: Problem, obstruction: Obstruction) -> list[str]:
    block, latent = obstruction.block, problem.diagram.latent
    shown = block & ~latent or block
    names = listed(printer, shown)
    what = (
        f"the joint mechanism of {names}, which hidden causes tie together"
        if shown.bit_count() > 1
        else f"the mechanism of {names}"
    )
    lines = [f"The query depends on {what}, and no study gives it."]
    for miss in obstruction.misses:
        study, culprits = _study(printer, miss, problem), listed(printer, miss.variables)
        if miss.fault is Fault.INTERVENES:
            lines.append(
                f"{study} intervenes on {culprits}, so it does not show how that arises naturally."
            )
        elif miss.fault is Fault.DIFFERS:
            lines.append(
                f"{study} is from a domain in which the mechanism of {culprits} may differ."
            )
        else:
            outside = miss.variables & ~block & ~latent
            lines.append(
                f"In {study}, {{{listed(printer, miss.variables & ~latent).replace(' and', ',')}}} is a hedge: "
                f"{listed(printer, outside)} both lead{'s' * (outside.bit_count() == 1)} to {names} and "
                f"share{'s' * (outside.bit_count() == 1)} hidden causes with {'them' if shown.bit_count() > 1 else 'it'}, "
                "so the effect cannot be told from the confounding."
            )
    return lines


def _too_large(limit: TooLarge) -> list[str]:
    needed = f"{limit.needed / 2**30:.1f} GB" if limit.needed < 2**50 else "far more"
    return [
        "The c-factor prover finds no estimand, and with such data only the exhaustive search can tell.",
        f"Over the {limit.variables} variables that matter, that needs {needed} memory than the limit of {limit.allowed / 2**30:.1f} GB."
        if limit.needed >= 2**50
        else f"Over the {limit.variables} variables that matter, that needs {needed} of memory, and {limit.allowed / 2**30:.1f} GB may be used.",
        "It would help to declare unneeded variables `latent:`, to drop studies or policies, or to raise `--memory`.",
    ]


def failure(
    printer: Printer, problem: Problem, outcome: Outcome, rules: Collection[Rule]
) -> list[str]:
    if outcome.obstruction:
        return _obstruction(printer, problem, outcome.obstruction)
    if outcome.too_large:
        return _too_large(outcome.too_large)
    calculus = "the σ-calculus"
    if len(rules) < len(GRAPH_RULES):
        calculus = ", ".join([*rules, "the laws of probability"])
    lines = [f"No derivation by {calculus} writes the query in these data."]
    if any(study.policies & problem.diagram.deterministic for study in problem.data):
        lines.append(
            "A study under a deterministic policy says nothing of cases that the policy never produces."
        )
    return [*lines, "That alone does not prove that no formula exists."]
