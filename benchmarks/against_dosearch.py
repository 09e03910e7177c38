"""`derive` and `decide` beside the R package dosearch, with its heuristic on."""

import shutil
import subprocess
from random import Random

import sigmacalc
from sigmacalc.kernel.bits import members

from .cases import arguments, load, timed

# Reads a graph, data and a query from each line; prints the verdict and the seconds taken.
R_PROGRAM = """
library(dosearch)
for (line in readLines(file("stdin"))) {
  fields <- gsub(";", intToUtf8(10), strsplit(line, "&")[[1]])
  start <- Sys.time()
  found <- dosearch(fields[2], fields[3], fields[1], control = list(heuristic = TRUE))
  writeLines(paste(found$identifiable, as.numeric(Sys.time() - start, units = "secs")))
}
"""


def has_dosearch():
    probe = ["Rscript", "-e", "library(dosearch)"]
    return shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode


def in_dosearch_notation(problem):
    names, graph = problem.diagram.names, problem.diagram.domains[0].graph

    def listed(variables):
        return ",".join(names[variable] for variable in members(variables))

    def term(each):
        conditions = filter(None, [each.do and f"do({listed(each.do)})", listed(each.given)])
        return f"P({'|'.join(filter(None, [listed(each.outcome), ','.join(conditions)]))})"

    edges = [
        f"{names[a]} -> {b}"
        for b, tails in zip(names, graph.parents, strict=True)
        for a in members(tails)
    ]
    edges += [
        f"{names[a]} <-> {names[b]}"
        for b, ends in enumerate(graph.siblings)
        for a in members(ends)
        if a < b
    ]
    return "&".join([";".join(edges), ";".join(map(term, problem.data)), term(problem.query)])


def total(function, cases):
    return sum(timed(function, sigmacalc.parse(case["text"]))[0] for case in cases)


def main():
    options = arguments(__doc__, small=100, large=20, seed=0)
    every, peer = load(options.cases, "dosearch"), has_dosearch()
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
            lines = "".join(
                f"{in_dosearch_notation(sigmacalc.parse(case['text']))}\n" for case in cases
            )
            output = subprocess.run(
                ["Rscript", "-e", R_PROGRAM],
                input=lines,
                text=True,
                capture_output=True,
                check=True,
            )
            verdicts, seconds = zip(*map(str.split, output.stdout.splitlines()), strict=True)
            assert [verdict == "TRUE" for verdict in verdicts] == [
                case["derivable"] for case in cases
            ]
            theirs = sum(map(float, seconds))
            print(
                f"  dosearch {theirs:.1f} s;",
                *(f"{k} {theirs / v:.0f}x" for k, v in ours.items()),
                flush=True,
            )


if __name__ == "__main__":
    main()
