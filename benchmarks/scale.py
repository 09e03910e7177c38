"""Time and peak memory of each feature on large inputs. Each row runs in a fresh process."""

import multiprocessing
import resource
import subprocess
import sys
import tempfile
from itertools import count, islice
from pathlib import Path
from random import Random
from statistics import mean

import sigmacalc
from sigmacalc import questions
from tests import generators

from .cases import timed

PROOFS = Path(__file__).parent.parent / "proofs" / "do-calculus"


def seeded(make, size, number, keep=lambda text: True):
    return list(islice(filter(keep, (make(Random(seed), size) for seed in count())), number))


def each(function, texts):
    return [timed(function, sigmacalc.parse(text))[0] for text in texts]


def identified(text):
    return sigmacalc.decide(text) == "identified"


def printed(problem):
    return sigmacalc.derive(problem).to_json()


def search(size):
    texts = seeded(generators.arbitrary_terms, size, 8)
    seconds, verdicts = zip(
        *(timed(sigmacalc.decide, sigmacalc.parse(text)) for text in texts), strict=True
    )
    assert "unknown" not in verdicts
    return seconds


def false_steps():
    """The adjustment formula for no covariate, in diagrams where it fails."""

    def claim(random, size):
        graph = generators.large_problem(random, size).partition("\n")[0]
        action = f"v{random.randint(5, 30)}"
        return f"{graph}\nproof: P(v{size} | do({action})) = P(v{size} | {action})\n"

    reports = [timed(sigmacalc.check, text) for text in seeded(claim, 50, 30)]
    assert all(report.verdict != "undecided" for _, report in reports)
    return [seconds for seconds, report in reports if report.verdict == "invalid"]


def adjustment_sets():
    """In diagrams that have at least 100 minimal ones."""
    problems = (sigmacalc.parse(generators.wide_diagram(Random(seed), 200)) for seed in count())
    runs = (timed(questions.valid_sets, p, "adjustment", minimal=True, cap=100) for p in problems)
    return list(islice((seconds for seconds, answer in runs if len(answer.value) == 100), 8))


def textbook_check():
    text = (PROOFS / "front-door-by-hand.sigma").read_text(encoding="utf-8")
    return [timed(sigmacalc.check, text)[0] for _ in range(10)]


def grading():
    """One submission in four has a false step."""
    problem, _, proof = (
        (PROOFS / "front-door-by-hand.sigma").read_text(encoding="utf-8").partition("proof:")
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "problem.sigma").write_text(problem, encoding="utf-8")
        for number in range(200):
            text = proof.replace("P(x')", "P(x' | z)") if number % 4 == 0 else proof
            Path(folder, f"student-{number}.txt").write_text(text, encoding="utf-8")
        command = [
            sys.executable,
            "-m",
            "sigmacalc",
            "check",
            Path(folder, "problem.sigma"),
            folder,
        ]
        seconds, finished = timed(subprocess.run, command, capture_output=True, text=True)
    assert finished.stdout.endswith("50 invalid, 150 valid\n"), finished.stdout
    return [seconds]


ROWS = {
    "derive, 1,000 variables": lambda: each(printed, seeded(generators.large_problem, 1000, 8)),
    "check --strict, its proofs": lambda: [
        timed(sigmacalc.check, sigmacalc.derive(text).proof, strict=True)[0]
        for text in seeded(generators.large_problem, 1000, 4, identified)
    ],
    "derive, nested napkins, 26 variables": lambda: each(printed, [generators.nested_napkins(12)]),
    "decide, arbitrary terms, 14 variables": lambda: search(14),
    "decide, arbitrary terms, 16 variables": lambda: search(16),
    "derive, statistical transport, 300 variables": lambda: each(
        printed, seeded(generators.large_transport, 300, 12)
    ),
    "solve, 100 minimal adjustment sets at 200 variables": adjustment_sets,
    "check, ten textbook lines": textbook_check,
    "check, a false step at 50 variables": false_steps,
    "check, 200 submissions (command line)": grading,
    "two models, hedges at 1,000 variables": lambda: each(
        lambda problem: sigmacalc.derive(problem).models().summary,
        seeded(generators.large_problem, 1000, 4, lambda text: not identified(text)),
    ),
    "suggest, 50 variables, hedges": lambda: each(
        sigmacalc.suggest,
        seeded(generators.large_problem, 50, 12, lambda text: not identified(text)),
    ),
    "suggest, 50 variables, transport": lambda: each(
        sigmacalc.suggest,
        seeded(generators.large_transport, 50, 12, lambda text: not identified(text)),
    ),
}


def row(name):
    seconds, peak = ROWS[name](), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"| {name} | {len(seconds)} | {mean(seconds):.3f} | {max(seconds):.3f} | {peak:.0f} |",
        flush=True,
    )


if __name__ == "__main__":
    print("| Task | Runs | Mean (s) | Most (s) | Peak (MB) |\n|---|---|---|---|---|")
    for name in (name for name in ROWS if all(word in name for word in sys.argv[1:])):
        (process := multiprocessing.get_context("spawn").Process(target=row, args=[name])).start()
        process.join()
