"""`derive` and `decide` beside the R package dosearch, with its heuristic on."""

from random import Random

import sigmacalc

from . import peers
from .cases import arguments, load, timed


def total(function, cases):
    return sum(timed(function, sigmacalc.parse(case["text"]))[0] for case in cases)


def main():
    options = arguments(__doc__, small=100, large=20, seed=0)
    every, peer = load(options.cases, "dosearch"), peers.is_installed("dosearch")
    if not peer:
        print("dosearch is not installed, so only sigmacalc is timed")
    for size, count in ((8, options.small), (10, options.large)):
        cases = []
        for verdict in (True, False):
            fitting = [case for case in every if case["n"] == size and case["derivable"] == verdict]
            cases += Random(options.seed).sample(fitting, count // 2)
        ours = {
            "derive": total(lambda problem: str(sigmacalc.derive(problem).estimand), cases),
            "decide": total(sigmacalc.decide, cases),
        }
        print(
            f"{size} variables, {len(cases)} problems:",
            *(f"{k} {v:.3f} s" for k, v in ours.items()),
            flush=True,
        )
        if peer:
            problems = [sigmacalc.parse(case["text"]) for case in cases]
            verdicts, seconds = zip(*peers.dosearch_on_all(problems), strict=True)
            assert list(verdicts) == [case["derivable"] for case in cases]
            theirs = sum(seconds)
            print(
                f"  dosearch {theirs:.1f} s;",
                *(f"{k} {theirs / v:.0f}x" for k, v in ours.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
