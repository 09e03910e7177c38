"""`estimate` on a million rows, beside pgmpy's fit and query for the same back-door question."""

import tempfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import sigmacalc

from .cases import timed

EDGES = [("W", "X"), ("Z", "X"), ("W", "Y"), ("Z", "Y"), ("X", "Y")]


def records(size):
    generator = np.random.default_rng(0)
    w, z = generator.integers(0, 3, size), generator.integers(0, 4, size)
    x = (generator.random(size) < 0.2 + 0.1 * w + 0.1 * z).astype(int)
    y = (generator.random(size) < 0.1 + 0.1 * w + 0.1 * z + 0.3 * x).astype(int)
    return pd.DataFrame({"W": w, "Z": z, "X": x, "Y": y})


def ours(data):
    return (
        sigmacalc.estimate(sigmacalc.build(EDGES, query="P(y | do(X=1))"), data)
        .probability(Y=1)
        .value
    )


def theirs(data):
    from pgmpy.inference import CausalInference
    from pgmpy.models import DiscreteBayesianNetwork

    model = DiscreteBayesianNetwork(EDGES)
    model.fit(pd.read_csv(data) if isinstance(data, Path) else data)
    return CausalInference(model).query(["Y"], do={"X": 1}, show_progress=False).get_value(Y=1)


def main():
    frame, contenders = records(10**6), [ours, theirs] if find_spec("pgmpy") else [ours]
    if theirs not in contenders:
        print("pgmpy is not installed, so only sigmacalc is timed")
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "records.csv"), index=False)
        for label, data in (("data frame", frame), ("CSV file", path)):
            runs = [min(timed(contender, data) for _ in range(5)) for contender in contenders]
            assert abs(runs[0][1] - runs[-1][1]) < 1e-3
            print(
                label,
                *(
                    f"{name} {seconds:.3f} s"
                    for name, (seconds, _) in zip(("sigmacalc", "pgmpy"), runs, strict=False)
                ),
            )


if __name__ == "__main__":
    main()
