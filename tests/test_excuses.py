"""An excuse must be earned, and the headline claims only what was judged."""

from dataclasses import replace

import numpy as np
import pytest

from ridgecheck import Candidate, check
from tests.checking import quick
from tests.zoo import correct_fits as fits
from tests.zoo.correct import SOLVERS
from tests.zoo.correct_fits import svd
from tests.zoo.correct_iterations import gave_up
from tests.zoo.correct_operations import alone, budget_by_newton, cv_by_refits
from tests.zoo.faulty import FAULTS


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("tf32", "TF32"),
        ("float16", "noise of float16"),
        ("returns_float16", "results are float16"),
        ("bfloat16_from_32_columns", "from 64 x 32 on"),
        ("tf32_on_float32_input", "TF32"),
        ("float32_with_lam_off_by_1e_3", "another penalty"),
        ("float32_step_behind_a_float64_result", "--precision float32"),
        ("df_rounds_up_to_the_columns", "collapses at once as lam passes"),
        ("stops_at_an_absolute_gradient", "absolute constant"),
    ],
)
@pytest.mark.sampled(4)
def test_the_cause_is_named(name, words):
    assert words in str(check(FAULTS[name], fail_fast=True))


def test_a_float32_solver_gets_a_grade_with_no_flag_unless_float64_is_demanded():
    candidate = SOLVERS["smaller_gram_in_float32"][0]
    report = quick(candidate)
    assert (report.grade, report.to_dict()["precision"]) == ("direct", "float32")
    assert "grade direct in float32" in repr(report)
    assert quick(candidate, precision="float64").verdict == "failed"


def test_results_excused_by_a_warning_are_counted():
    def stops_halfway(X, y, lam):
        if np.linalg.cond(X.T @ X + lam * np.eye(X.shape[1])) < 1000:
            return svd(X, y, lam)
        gave_up()
        return svd(X, y, lam) / 2

    report = quick(stops_halfway, accuracy=1e-12)
    assert report.passed
    count = report.to_dict()["excused"]["it said that it did not converge"]
    assert f"did not converge on {count} problems" in repr(report)
    assert "allow it more iterations" in str(report)


def test_a_tolerance_that_cannot_tell_an_answer_from_zeros_gives_no_pass():
    report = quick(lambda X, y, lam: np.zeros(X.shape[1]), accuracy=0.1)
    assert report.verdict == "incomplete"
    assert "too loose to tell an answer from zeros" in str(report)


def test_an_iteration_that_keeps_its_promise_far_from_the_answer_says_so():
    assert "keeps its tolerance but has no right digit" in repr(quick(SOLVERS["lsmr"][0]))


def test_the_headline_says_what_narrowed_the_run():
    narrow = quick(svd, only="row_space")
    assert (narrow.passed, narrow.grade) == (True, None)
    assert "only row_space checked" in repr(narrow)
    few = quick(Candidate(fit=svd, accepts=lambda X, y: X.shape == (9, 8)))
    assert (few.passed, few.grade) == (True, None)
    assert "accepts left out" in repr(few)


def test_an_operation_that_never_answers_gets_no_grade():
    report = check(Candidate(fit=svd, loo=lambda X, y, lam: 1 / 0), profile="quick")
    assert (list(report.grades), report.shortfalls) == (["fit"], [])


def wrong_where(applies, right=svd):
    return lambda X, y, lam: right(X, y, lam) * (1 + applies(X, y, lam))


def raises_when_singular(X, y, lam):
    if X.shape[1] > len(X) and lam < 1e-13 * np.sum(X * X):
        raise np.linalg.LinAlgError("singular")
    return svd(X, y, lam)


def constant_columns_kept(X, y, lam):
    if (np.ptp(X, axis=0) == 0).any():
        return np.ones(X.shape[1]), 0.0
    return fits.standardised(X, y, lam, np.ones(len(y)))


def empty_folds_poison(X, y, lam, folds, w):
    return cv_by_refits(X, y, lam, folds, w) if all(w[fold].any() for fold in folds) else -1.0


# A fault in each place that has no verdict, with what the report then says.
HIDING_PLACES = {
    "near overflow": (
        Candidate(
            fit=lambda X, y, lam: wrong_where(lambda X, y, lam: lam > 1e33)(X, y, lam).astype(
                np.float32
            )
        ),
        "too near overflow",
    ),
    "raising where the method breaks down": (
        Candidate(fit=raises_when_singular),
        "it raised, or returned None, where",
    ),
    "a column without spread": (
        Candidate(fit=constant_columns_kept, standardize="population"),
        "no spread to standardise by",
    ),
    "a penalty that is undefined": (
        Candidate(
            fit=wrong_where(
                lambda X, y, lam: np.ptp(y) == 0, lambda X, y, lam: svd(X, y, lam / (y.std() or 1))
            ),
            penalty=lambda lam, X, y, w: lam / y.std(),
        ),
        "penalty is undefined",
    ),
    "an unclear rank": (SOLVERS["minimum_norm_pinv"][0], "rounding could turn the rank"),
    "a fold without weight": (
        alone("cv", empty_folds_poison, supports={"sample_weight"}),
        "a fold has no weight",
    ),
    "a budget below rounding": (
        Candidate(budget=budget_by_newton),
        "smaller than the fit's rounding",
    ),
    "input that it does not accept": (
        Candidate(fit=wrong_where(lambda X, y, lam: len(y) < 3), accepts=lambda X, y: len(y) > 2),
        "accepts left out",
    ),
}


@pytest.mark.parametrize("place", HIDING_PLACES)
@pytest.mark.slow
def test_where_there_is_no_verdict_the_report_says_so(place):
    candidate, words = HIDING_PLACES[place]
    profile = "default" if place == "near overflow" else "quick"
    report = quick(candidate, only=["matches_oracle", "returns"], profile=profile)
    assert report.passed
    assert words in str(report)


def test_an_operation_that_cannot_be_judged_is_named_in_the_headline():
    ones = SOLVERS["penalised_ones"][0]
    report = quick(replace(ones, budget=lambda X, y, gamma: (0 * X[0], 0.0)))
    assert "too little of budget was judged" in repr(report)
