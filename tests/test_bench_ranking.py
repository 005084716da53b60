"""Who is called faster, and by how much, given the times."""

import pytest

from ridgecheck.bench.compare.standings import Runner, Standings
from ridgecheck.bench.compare.summary import comparison, headlines
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.records import Result
from ridgecheck.bench.shapes import Shape
from ridgecheck.bench.timing import Timing

HEATS = [Heat(Shape(9, 2)), Heat(Shape(3, 70))]
TIMES = "\N{MULTIPLICATION SIGN}"


def took(seconds, spread=0.0):
    return Result("ok", "", 1e-9, Timing(seconds, seconds - spread, seconds, seconds + spread, 5))


def standings(**named):
    references = {"reference.fit": [took(0.5)] * 2, "reference.svd": [took(0.1)] * 2}
    records = [
        Runner(name, dict(zip(HEATS, results, strict=True)), name in references, "", 1.0, 1.0)
        for name, results in (named | references).items()
    ]
    return Standings("", 1, HEATS, records, list(named), {})


def texts(cells):
    return [f"{cell.text} {cell.detail}".strip() for cell in cells]


def test_named_solvers_are_compared_with_each_other_although_a_reference_beats_both():
    result = standings(a=[took(1), took(150)], b=[took(3), took(2)])
    assert [texts(row)[1:] for row in comparison(result).rows] == [
        ["1 s ±0% (9 digits)", "3 s ±0% (9 digits)", f"a by 3.0{TIMES}"],
        ["150 s ±0% (9 digits)", "2 s ±0% (9 digits)", f"b by 75{TIMES}"],
    ]
    assert (
        f"faster on 1 (by up to 75{TIMES}, at 3 {TIMES} 70), slower on 1"
        in headlines(result)[1].detail
    )


@pytest.mark.parametrize("rival", [took(1.02), took(1.5, spread=0.6)])
def test_a_lead_that_noise_could_explain_is_level(rival):
    rows = comparison(standings(a=[took(1)] * 2, b=[rival] * 2)).rows
    assert [row[-1].text for row in rows] == ["level", "level"]


def test_a_wrong_solver_loses_even_where_it_is_right_and_fast():
    result = standings(a=[took(1), Result("wrong", "coef is not finite")], b=[took(3)] * 2)
    assert texts(comparison(result).header)[1] == "a (wrong)"
    assert texts(row[-1] for row in comparison(result).rows) == ["b (alone)"] * 2


@pytest.mark.parametrize(
    ("named", "rivals"),
    [
        ([], ["reference.fit", "reference.svd"]),
        (["a"], ["a", "reference.fit"]),
        (["a", "reference.svd"], ["a", "reference.svd"]),
    ],
)
def test_references_fill_in_only_when_fewer_than_two_solvers_are_named(named, rivals):
    result = standings(**{name: [took(1)] * 2 for name in named})
    assert [record.name for record in result.rivals] == rivals
