"""A deliberate refusal of degenerate input is no fault, and nothing else passes for one."""

from functools import partial

import numpy as np
import pytest

from ridgecheck import Candidate
from tests.checking import quick
from tests.zoo.as_written import slopes
from tests.zoo.correct_fits import svd

judged = partial(quick, only=["*_oracle", "returns", "*_shape"])


def raising(applies, error=ValueError, solve=svd):
    def fit(X, y, lam):
        if applies(X, y):
            raise error("no")
        return solve(X, y, lam)

    return fit


def asserts_two_rows(X, y, lam):
    assert len(y) > 1
    return svd(X, y, lam)


def checks_the_type(X, y, lam):
    if not isinstance(lam, int | float):
        raise TypeError("lam must be a number")
    return svd(X, y, lam)


def nan_for_a_constant_response(X, y, lam):
    return svd(X, y, lam) if np.ptp(y) else np.full(X.shape[1], np.nan)


@pytest.mark.parametrize(
    ("candidate", "kind"),
    [
        (raising(lambda X, y: len(y) < 5), "too few rows"),
        (asserts_two_rows, "too few rows"),
        (raising(lambda X, y: not np.ptp(X, axis=0).all()), "a constant column"),
        (lambda X, y, lam: svd(X, y, lam) if X.any(axis=0).all() else None, "a column of zeros"),
        (nan_for_a_constant_response, "a constant y"),
        (checks_the_type, "an integer as the penalty"),
    ],
)
def test_it_passes_on_the_rest_and_the_headline_says_what_it_declines(candidate, kind):
    report = judged(candidate)
    assert report.passed, str(report)
    assert report.to_dict()["declines"][kind] > 0
    assert "it declines" in repr(report)
    assert kind in repr(report)


@pytest.mark.parametrize(
    "candidate",
    [
        raising(lambda X, y: len(y) == 3),
        raising(lambda X, y: len(y) < 12),
        raising(lambda X, y: len(y) < X.shape[1]),
        raising(lambda X, y: X.std(axis=0).min() < 1e-8),
        raising(lambda X, y: len(y) < 2, IndexError),
        raising(
            lambda X, y: len(y) < 2, solve=lambda X, y, lam: svd(X, y, lam * (1 + (len(y) == 2)))
        ),
        lambda X, y, lam: checks_the_type(X, y, lam) * (1 + isinstance(lam, int)),
        lambda X, y, lam: svd(X, y, lam) + 0 * np.gradient(y)[0],
        lambda X, y, lam: svd(X, y, lam) * np.nan_to_num(1.0) + 0 / np.ptp(y),
    ],
)
@pytest.mark.sampled(3)
def test_anything_else_fails(candidate):
    assert judged(candidate).verdict == "failed"


@pytest.mark.parametrize(("fewest", "verdict"), [(3, "passed"), (5, "failed")])
def test_a_path_may_refuse_a_grid_of_one_or_two(fewest, verdict):
    def path(X, y, lams):
        if len(lams) < fewest:
            raise ValueError("give more penalties")
        return np.array([slopes(X, y, lam) for lam in lams])

    report = judged(Candidate(path=path))
    assert report.verdict == verdict
    assert "too few penalties" in repr(report)
