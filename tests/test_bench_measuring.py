"""The parts from which every benchmark is made."""

import json
import math
import timeit
from itertools import chain, repeat
from pathlib import Path

import numpy as np
import pytest

from ridgecheck import reference
from ridgecheck.bench import costs, workloads
from ridgecheck.bench.accuracy import ALL_DIGITS, digits_lost
from ridgecheck.bench.compare.plan import parse_shape, plan
from ridgecheck.bench.crossover import Crossing, crossover
from ridgecheck.bench.datasets import gaussian, ill_conditioned
from ridgecheck.bench.settings import CANDIDATES_VARIABLE, candidate_targets
from ridgecheck.bench.shapes import EXACTLY_SOLVED, GENOMICS, Shape
from ridgecheck.bench.stages import stage
from ridgecheck.bench.timing import format_seconds, interleave
from ridgecheck.conventions import Convention
from ridgecheck.errors import UsageError
from ridgecheck.judge import expect
from ridgecheck.operations import named
from ridgecheck.problems.problem import Problem
from ridgecheck.threads import thread_environment

TALL_AND_WIDE = [Shape(30, 7), Shape(7, 30)]


def test_rounds_are_interleaved_and_each_timer_opens_one():
    order = []
    timers = {name: lambda name=name: order.append(name) or 1.0 for name in "abc"}
    interleave(timers, rounds=3, seconds=0)
    assert "".join(order) == "abc" + "bca" + "cab"


def test_a_timer_that_gives_up_is_dropped_and_the_rest_go_on():
    steady, failing = iter([5.0, 1.0, 3.0, 2.0, 4.0]), iter([1.0, None])
    timers = {"steady": steady.__next__, "failing": failing.__next__}
    timings = interleave(timers, rounds=5, seconds=0)
    assert timings == {"steady": (1.0, 2.0, 3.0, 4.0, 5)}
    assert timings["steady"].spread == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(12.34, "12.3 s"), (0.9996, "1 s"), (0.02, "20 ms"), (4.567e-5, "45.7 µs")],
)
def test_seconds_are_shown_to_three_digits(seconds, text):
    assert format_seconds(seconds) == text


@pytest.mark.parametrize("aspect", [0.3, 0.9, 1.0, 1.1, 4.0])
def test_the_crossover_is_found_on_either_side_of_square(aspect):
    found = crossover(200, lambda shape: (shape.p / shape.n / aspect) ** 1.5)
    assert found == pytest.approx(aspect)


@pytest.mark.parametrize("ratio", [0.5, 2.0])
def test_routes_that_never_cross_have_no_crossover(ratio):
    assert math.isnan(crossover(200, lambda shape: ratio))


def test_one_stray_search_widens_the_spread_and_leaves_the_crossover():
    assert str(Crossing.of([1.01, 2.13, math.nan, 1.02])) == "1.02 (1.01 to 2.13)"
    assert Crossing.of([math.nan]) is None


def test_interrupted_calls_do_not_move_the_ratio_of_the_routes(monkeypatch):
    # Every call of the dual but its third is interrupted.
    seconds = {"primal": repeat(2.0), "dual": chain([9.0, 9.0, 1.0], repeat(9.0))}
    monkeypatch.setattr(workloads, "once", lambda route, dataset: route)
    monkeypatch.setattr(timeit, "timeit", lambda route, timer, number: next(seconds[route]))
    assert workloads.primal_over_dual(Shape(2, 2)) == 2


def test_operation_counts_put_the_crossover_at_square():
    assert crossover(600, costs.predicted_ratio) == pytest.approx(1)


def test_a_cell_is_skipped_for_its_work_or_for_its_memory(monkeypatch):
    monkeypatch.setattr(costs, "spare_bytes", lambda: 2**40)
    assert "operations" in costs.cost("primal", GENOMICS).obstacle(quick=False)
    monkeypatch.setattr(costs, "spare_bytes", lambda: 2**30)
    assert "GiB" in costs.cost("primal", GENOMICS).obstacle(quick=False)
    assert costs.cost("dual", GENOMICS).obstacle(quick=True) is None


@pytest.mark.parametrize("shape", TALL_AND_WIDE)
def test_the_stages_add_up_to_the_fit(shape):
    dataset = gaussian(shape)
    coef = pytest.approx(reference.svd(*dataset).coef)
    assert stage("substitute", "primal", dataset)() == coef
    assert stage("multiply", "dual", dataset)() == coef


@pytest.mark.parametrize("shape", TALL_AND_WIDE)
def test_rival_workloads_do_the_same_work(shape):
    dataset = gaussian(shape)
    path = workloads.over_grid("path", dataset)()
    assert workloads.solve_per_penalty(dataset)() == pytest.approx(path)
    predictions = pytest.approx(workloads.fit_and_predict("predict", dataset)())
    assert workloads.fit_and_predict("dual_predict", dataset)() == predictions
    assert workloads.predict_from_dual("inner_products", dataset)() == predictions
    assert workloads.predict_from_dual("coefficients", dataset)() == predictions
    assert workloads.binding_budget(dataset)().lam == pytest.approx(dataset.lam)


@pytest.mark.parametrize("shape", EXACTLY_SOLVED)
def test_hard_problems_are_ill_conditioned_and_judged_by_the_oracle(shape):
    dataset = ill_conditioned(shape)
    assert np.linalg.cond(dataset.X) == pytest.approx(1e5)
    assert expect(Problem(named("fit"), **dataset._asdict()), Convention("free")).proven


@pytest.mark.parametrize(
    ("error", "lost"),
    [(0, 0), (1e3 * 2.0**-53, 3), (5, ALL_DIGITS), (math.inf, ALL_DIGITS), (math.nan, ALL_DIGITS)],
)
def test_digits_lost_stay_between_none_and_all(error, lost):
    assert digits_lost(error) == pytest.approx(lost)


def test_asv_pins_the_same_thread_variables_as_the_commands():
    configuration = json.loads((Path(__file__).parents[1] / "asv.conf.json").read_text())
    assert configuration["matrix"]["env_nobuild"] == thread_environment(1)


def test_a_candidates_name_reaches_asv_without_markup(monkeypatch):
    monkeypatch.setenv(CANDIDATES_VARIABLE, "sklearn.ridge 'my dir/<i>.py:fit'")
    assert candidate_targets() == {
        "sklearn.ridge": "sklearn.ridge",
        "my_dir/_i_.py:fit": "my dir/<i>.py:fit",
    }


def test_given_shapes_replace_the_usual_ones_smallest_first():
    heats = plan(["500x40", "3x5", "3x5"], quick=False)
    assert [heat.shape for heat in heats if not heat.hard] == [(3, 5), (500, 40)]
    assert {heat.shape for heat in heats if heat.hard} == {(3, 5), (500, 40), *EXACTLY_SOLVED}


@pytest.mark.parametrize(
    ("text", "message"),
    [("60", "not a shape"), ("0x5", "not a shape"), ("9999999x9999999", "smaller shape")],
)
def test_an_unusable_shape_is_refused(text, message):
    with pytest.raises(UsageError, match=message):
        parse_shape(text)
