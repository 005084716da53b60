"""Conventions are named, not mistaken for bugs."""

from dataclasses import replace

import numpy as np
import pytest

from ridgecheck import Candidate, UsageError, check
from ridgecheck.candidates.builtin import BUILT_IN
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.explain.diagnosis import probe
from ridgecheck.operations import named
from ridgecheck.problems.examples import example
from tests.libraries import require
from tests.zoo import correct_fits as fits
from tests.zoo.correct_operations import OPERATIONS
from tests.zoo.faulty import FAULTS
from tests.zoo.faulty_fits import ridge


def probed(candidate):
    hidden = replace(
        candidate, intercept=None, penalty="sum", standardize=None, accuracy="textbook"
    )
    solver = LocalSolver(Target(hidden))
    meet(solver)
    return probe(solver)


def assert_same_objective(found, candidate):
    solver = LocalSolver(Target(candidate))
    meet(solver)
    declared = solver.declaration.convention
    assert (found.intercept, found.standardize) == (declared.intercept, declared.standardize)
    problem = example(named("fit"), 9, 3, 0.7)
    weighted = any("sample_weight" in each for each in solver.declaration.supports.values())
    arguments = 0.7, problem.X, problem.y, np.linspace(1, 1 + weighted, 9)
    assert found.canonical_lam(*arguments) == pytest.approx(declared.canonical_lam(*arguments))


@pytest.mark.parametrize("name", [name for name in BUILT_IN if not name.endswith(".fraction")])
@pytest.mark.slow
def test_probe_names_the_convention_of_each_built_in(name):
    """A fraction takes no penalty, so it has no convention to name."""
    require(name)
    candidate = LocalSolver(Target(name)).candidate
    assert_same_objective(probed(candidate)[0].convention, candidate)


COMBINED = Candidate(
    fit=lambda X, y, lam: fits.standardised(X, y, 2 * lam**2 / y.std(), np.ones(len(y)), ddof=1),
    penalty=lambda lam, X, y, w: 2 * lam**2 / y.std(),
    standardize="sample",
)
NAMES = ("mean_loss", "squared_penalty", "penalised_ones", "raw_sample_variance", "response_scaled")


@pytest.mark.parametrize(
    "candidate",
    [
        *(fits.FITS[name][0] for name in NAMES),
        COMBINED,
        OPERATIONS["loo_by_standardised_refits"][0],
    ],
    ids=[*NAMES, "combined", "loo"],
)
def test_probe_names_combinations(candidate):
    match, tolerance = probed(candidate)
    assert_same_objective(match.convention, candidate)
    assert tolerance == 0


def test_probe_names_nothing_for_a_solver_that_is_wrong():
    assert probed(FAULTS["penalty_added_everywhere"]) is None


@pytest.mark.slow
def test_the_line_that_probe_prints_makes_the_check_pass(folder):
    target = folder.solver("lam = lam * len(y) / y.std()")
    done = folder.run("probe", target)
    line = done.stdout.splitlines()[-1].strip()
    folder.write(
        "declared.py", f"from mine import *\nfrom ridgecheck import Candidate\nit = {line}\n"
    )
    assert (done.returncode, folder.check(target)[0], folder.check("declared.py:it")[0]) == (
        0,
        1,
        0,
    )


@pytest.mark.parametrize(
    ("name", "option"),
    [
        ("lam_times_n", "penalty"),
        ("intercept_penalised", "intercept"),
        ("wrong_ddof", "standardize"),
        ("undeclared_iterative", "accuracy"),
        ("float32_step_behind_a_float64_result", "precision"),
    ],
)
@pytest.mark.sampled(5)
def test_a_failure_of_declaration_comes_first_with_the_flag_that_mends_it(name, option):
    report = check(FAULTS[name], profile="quick")
    assert not report.passed
    assert str(report).split("\n\n")[1] == report.diagnosis
    value = report.diagnosis.split(f"--{option} ")[1].split()[0]
    value = float(value) if option == "accuracy" else value
    assert check(FAULTS[name], profile="quick", **{option: value}).passed


@pytest.mark.parametrize("name", ["square", "one_more_column_than_rows", "lam_off_by_1e-9"])
@pytest.mark.sampled(3)
def test_a_bug_is_not_passed_off_as_a_convention(name):
    assert "declare" not in check(FAULTS[name], profile="quick").diagnosis


def test_a_declared_penalty_may_differ_by_column():
    def variances(lam, X, y, w):
        return lam * np.var(X - X[0], axis=0)

    def fit(X, y, lam, ddof=0):
        return fits.standardised(X, y, lam, np.ones(len(y)), ddof)

    assert check(Candidate(fit=fit, penalty=variances), profile="quick").passed
    wrong = Candidate(fit=lambda X, y, lam: fit(X, y, lam, ddof=1), penalty=variances)
    assert check(wrong, profile="quick", explain=False).verdict == "failed"


def test_rejected_inputs_are_not_sent_and_are_counted():
    def tall_only(X, y, lam):
        assert len(X) > X.shape[1]
        return ridge(X, y, lam)

    report = check(
        Candidate(fit=tall_only, accepts=lambda X, y: len(X) > X.shape[1]), profile="quick"
    )
    assert report.passed
    assert report.skipped["the candidate does not accept the input"] > 100


def test_nothing_judged_is_not_a_pass():
    report = check(Candidate(fit=ridge, accepts=lambda X, y: False), profile="quick")
    assert (report.verdict, report.grade, bool(report)) == ("incomplete", None, False)


@pytest.mark.slow
def test_a_wrong_answer_says_whether_it_came_with_a_warning():
    def loud(X, y, lam):
        np.float64(1) / 0
        return ridge(X, y, 3 * lam)

    assert "RuntimeWarning" in str(check(loud, profile="quick"))
    assert "came silently" in str(check(FAULTS["stops_after_three_steps"], profile="quick"))


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "at least one"),
        ({"fit": 3}, "must be a function"),
        ({"fit": ridge, "penalty": "average"}, "'mean'"),
        ({"fit": ridge, "accuracy": 2.0}, "between 0 and 1"),
        ({"fit": ridge, "supports": {"weights"}}, "'sample_weight'"),
        ({"fit": fits.svd, "supports": {"sample_weight"}}, "no operation takes"),
        ({"fit": ridge, "accepts": lambda X: True}, "accepts"),
        ({"predict": fits.svd}, r"predict\(X, y, lam, X_new\)"),
    ],
)
def test_a_bad_declaration_names_its_cause(fields, cause):
    with pytest.raises(UsageError, match=cause):
        check(Candidate(**fields))
