"""The table of ratios, on problems too small to mean anything."""

import pytest

from ridgecheck.bench.shapes import Shape
from ridgecheck.bench.timing import Timing

pytest.importorskip("fastridge")
pytest.importorskip("fracridge")
pytest.importorskip("reservoirpy")
pytest.importorskip("sklearn")

from ridgecheck.bench import peers, ratios


@pytest.fixture(autouse=True)
def _one_round(monkeypatch):
    monkeypatch.setattr(ratios, "ROUNDS", 1)
    monkeypatch.setattr(ratios, "SECONDS", 0)
    monkeypatch.setattr(ratios, "CHEAP_SECONDS", float("inf"))


def steady(seconds):
    return Timing(seconds, seconds, seconds, seconds, 1)


def test_a_ratio_is_taken_against_the_fastest_peer():
    timings = {"slow": steady(9.0), ratios.OURS: steady(1.0), "fast": steady(3.0)}
    cells = dict(zip(ratios.HEADER, ratios.Row("", "", timings).cells(), strict=True))
    assert cells["Fastest peer"] == "fast"
    assert cells["Ratio"] == "3\N{MULTIPLICATION SIGN}"


@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("shape", [Shape(12, 5), Shape(5, 12)])
def test_the_peers_do_the_same_work(shape, intercept):
    searchers = {ratios.OURS, "RidgeCV eigen", "RidgeCV svd", "fastridge"}
    assert set(ratios.loo_row(shape, intercept).timings) == searchers
    assert set(ratios.fit_row(shape, intercept).timings) == {ratios.OURS, "Ridge"}


def test_a_peer_with_another_answer_is_not_timed(monkeypatch):
    assert set(ratios.oracle_row(Shape(6, 4)).timings) == {ratios.OURS, "mpmath"}
    monkeypatch.setattr(peers, "mpmath_fit", lambda X, y, lam: X.T @ y)
    with pytest.raises(RuntimeError, match="not the same work"):
        ratios.oracle_row(Shape(6, 4))
