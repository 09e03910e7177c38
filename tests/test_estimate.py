"""Numbers from tables."""

from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest
import sympy

import sigmacalc

from . import properties
from .examples import BOW, NAPKIN

NUMBERS = Path(__file__).parent.parent / "proofs" / "numbers"
KIDNEY = NUMBERS / "kidney-stones.sigma"
COUNTS = (NUMBERS / "kidney-stones.csv").read_text(encoding="utf-8")
SHARES = (NUMBERS / "inverse-weighting.csv").read_text(encoding="utf-8")
RECORDS = pd.read_csv(NUMBERS / "kidney-stones.csv").pipe(
    lambda t: t.loc[t.index.repeat(t.pop("count"))]
)
POLICY = "graph: Z -> T -> R; Z -> R\npolicy: s(T | Z)\nquery: P(R=1; s)\n"


def values(estimate):
    return [round(each.value, 4) for each in estimate.quantities]


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "data.csv").write_bytes(text.encode(encoding))
        return tmp_path / "data.csv"

    return save


@pytest.mark.parametrize(
    ("problem", "tables", "expected"),
    [
        ("kidney-stones", "kidney-stones", [0.8325, 0.7789, -0.0537]),
        ("inverse-weighting", "inverse-weighting", [0.7791, 0.8313, 0.0523]),
        ("condition-first", "two-treatments", [0.1939, 0.1293, -0.0646]),
        ("treatment-first", "two-treatments", [0.16, 0.1909, 0.0309]),
        ("smoking", "smoking", [0.5025, 0.5475, 0.045]),
        ("kidney-rule", "kidney-stones", [0.7997]),
        ("kidney-lottery", "kidney-stones", [0.8021]),
        ("kidney-elsewhere", "kidney-stones kidney-elsewhere", [0.7702, 0.7233, -0.0469]),
    ],
)
def test_textbook_numbers(problem, tables, expected):
    paths = [NUMBERS / f"{name}.csv" for name in tables.split()]
    assert values(sigmacalc.estimate(NUMBERS / f"{problem}.sigma", *paths)) == expected


def test_records_frames_and_counts_agree(saved):
    tables = [
        RECORDS,
        RECORDS.astype({"R": float, "Z": "category"}),
        RECORDS.to_dict("list"),
        saved(RECORDS.to_csv()),
    ]
    assert all(
        values(sigmacalc.estimate(KIDNEY, table)) == [0.8325, 0.7789, -0.0537] for table in tables
    )


def test_fractions_arithmetic_expectations_and_contrasts():
    found = sigmacalc.estimate(
        "graph: X -> Z -> Y; X <-> Y\nquery: P(y | do(z))", NUMBERS / "smoking.csv", exact=True
    )
    assert found.probability(Y=1, Z=1).arithmetic == "19/20 × 400/800 + 57/380 × 400/800"
    assert (found.expectation(Z=1).value, found.contrast(Z=1).value) == (
        Fraction(11, 20),
        Fraction(1, 20),
    )
    assert "E[Y | do(Z=1)] - E[Y | do(Z=0)] = 1/20 ≈ 0.0500" in str(found)


def test_a_policy_with_symbols():
    table = "table: s(T=A | Z=small) = p; s(T=A | Z=large) = 0"
    value = sigmacalc.estimate(POLICY + table, RECORDS).quantities[0].value
    assert value.free_symbols == {sympy.Symbol("p")}
    assert [round(float(value.subs("p", p)), 4) for p in (0, 1)] == [0.7789, 0.8117]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (COUNTS.replace(",", ";").replace("\n", "\r\n"), "utf-8-sig"),
        (COUNTS.replace(",", "\t"), "utf-16"),
        (COUNTS.replace("small", "kleiner Größe"), "cp1252"),
        (
            "Stones, 1986\n\n"
            + COUNTS.replace("Z,T,R,count", " z , t ,r,Count").replace("\n", ",\n,,,,\n\n"),
            "utf-8",
        ),
        ("sep=;\n" + COUNTS.replace(",", ";").replace(";1;", ';"1,0";', 2), "utf-8"),
    ],
)
def test_files_as_spreadsheets_save_them(saved, text, encoding):
    assert values(sigmacalc.estimate(KIDNEY, saved(text, encoding))) == [0.8325, 0.7789, -0.0537]


def test_zero_over_zero_is_no_silent_zero(saved):
    with pytest.raises(sigmacalc.InputError, match="no data with X=no, Z=other"):
        sigmacalc.estimate(
            NUMBERS / "inverse-weighting.sigma",
            saved(SHARES.replace("yes,yes,male", "yes,yes,other")),
        )


def test_a_cell_may_span_lines_and_errors_keep_their_place(saved):
    noted = COUNTS.replace("count", "count,note").replace(",81", ',81,"two\nlines"')
    assert values(sigmacalc.estimate(KIDNEY, saved(noted)))[0] == 0.8325
    with pytest.raises(sigmacalc.InputError, match=r"data.csv:5:1: R is missing"):
        sigmacalc.estimate(KIDNEY, saved(noted.replace("large,A,1", "large,A,NA")))


def test_decimal_commas(saved):
    table = saved(SHARES.replace(",", ";").replace(".", ","))
    assert values(sigmacalc.estimate(NUMBERS / "inverse-weighting.sigma", table))[:2] == [
        0.7791,
        0.8313,
    ]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (COUNTS.replace("large,B,1,55\nlarge,B,0,25\n", ""), "no data with T=B, Z=large"),
        (COUNTS.replace("small,A,0", "small,,0"), r"data.csv:3:1: T is missing"),
        (COUNTS.replace("small,A,0", "Small,A,0"), "both `Small` and `small`"),
        (COUNTS.replace("234", '"1,234"'), "thousands or for decimals"),
        (COUNTS.replace("234", "1,234"), "this row has 5 cells"),
        (COUNTS.replace("small,A,1", "small,A,#DIV/0!"), "R is missing"),
        (COUNTS.replace("small,A,0", "small.,A,0"), "spell one state one way"),
        (COUNTS.replace("234", "many"), "not a count"),
        (COUNTS.replace("234", "-2"), "not a count"),
        (COUNTS.replace("count", "patients"), "--weight patients"),
        (COUNTS.replace("count", "probability"), "add up to 700"),
        (COUNTS.replace("Z,", "Size,"), "no column Z"),
        (COUNTS.replace(",1,", ",yes,"), "no state 1 of R"),
        (COUNTS + "Total,,,700\n", "looks like a total"),
        (COUNTS + COUNTS.partition("\n")[2], "rows repeat"),
        ("Z,T,R\n" + "".join(f"{n / 7},A,1\n" for n in range(30)), "Z looks continuous"),
        ("Z,T,R\n", "no rows"),
        ("", "no column|not a CSV"),
    ],
)
def test_bad_data_names_its_cause(saved, text, complaint):
    with pytest.raises(sigmacalc.InputError, match=complaint):
        sigmacalc.estimate(KIDNEY, saved(text))


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ("", "needs its numbers"),
        ("table: s(T=A | Z=small) = 1", "at Z=large does not add up"),
        ("table: s(T=C | Z=small) = 1", "no state C of T"),
        ("table: s(T=A) = 1", "each of its inputs"),
        ("table: s(T=A | Z=small) = 0.6; s(T=B | Z=small) = 0.6", "more than 1"),
    ],
)
def test_bad_policy_tables(table, complaint):
    with pytest.raises(sigmacalc.InputError, match=complaint):
        sigmacalc.estimate(POLICY + table, RECORDS)


def test_rows_are_left_out_only_on_request_and_with_a_note():
    gappy = pd.concat([RECORDS, pd.DataFrame({"Z": [None], "T": ["A"], "R": [1]})])
    with pytest.raises(sigmacalc.InputError, match="row 700"):
        sigmacalc.estimate(KIDNEY, gappy)
    found = sigmacalc.estimate(KIDNEY, gappy, drop_missing=True)
    assert values(found)[0] == 0.8325 and "weight 1 were left out" in str(found)


def test_an_empty_cell_that_a_policy_never_reaches_is_not_needed():
    untried = RECORDS[(RECORDS.Z == "small") | (RECORDS["T"] == "A")]
    assert (
        0.7
        < sigmacalc.estimate(POLICY + "table: s(T=A | Z=small) = 0; s(T=A | Z=large) = 1", untried)
        .quantities[0]
        .value
        < 0.9
    )


def test_a_spare_value_is_averaged_and_no_formula_is_a_result():
    frame = pd.DataFrame(
        [[n >> bit & 1 for bit in range(4)] for n in range(16)], columns=list("WZXY")
    )
    found = sigmacalc.estimate(NAPKIN, frame)
    assert found.expectation(X=1).value == 0.5 and "any state of Z" in str(found)
    assert sigmacalc.estimate(BOW, frame).verdict == "not-identifiable"


def test_intervals_are_seeded_and_need_counts():
    first, again, other = (
        sigmacalc.estimate(KIDNEY, RECORDS, bootstrap=200, seed=seed).contrast().interval
        for seed in (1, 1, 2)
    )
    assert first == again != other and -0.15 < first[0] < -0.0537 < first[1] < 0.05
    with pytest.raises(sigmacalc.InputError, match="need records or counts"):
        sigmacalc.estimate(
            NUMBERS / "inverse-weighting.sigma", NUMBERS / "inverse-weighting.csv", bootstrap=10
        )


def test_convergence_and_coverage():
    assert properties.estimates(25, 10**8)["largest error"] < 0.002
    assert properties.estimates(20, 20_000, bootstrap=60)["covered"] >= 15
