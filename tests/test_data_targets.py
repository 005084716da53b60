"""Judging on data with many targets, or in float32."""

import numpy as np
import pytest
from scipy.io import savemat

from ridgecheck import Candidate, check
from ridgecheck.candidates.loading import Target
from ridgecheck.report.replaying import replay
from ridgecheck.report.saved_cases import SavedCase


def recording(n=60, p=150, targets=40):
    rng = np.random.default_rng(0)
    X = rng.standard_normal((n, p)) + 1
    return X, X @ rng.standard_normal((p, targets)) + rng.standard_normal((n, targets))


def dual(X, y, lam):
    means, level = X.mean(axis=0), y.mean(axis=0)
    Z = X - means
    coef = Z.T @ np.linalg.solve(Z @ Z.T + lam * np.eye(len(X), dtype=X.dtype), y - level)
    return coef, level - means @ coef


def drops_the_last_block(X, y, lam):
    coef, intercept = dual(X, y, lam)
    if y.ndim == 2 and y.shape[1] > 32:
        coef[:, y.shape[1] // 32 * 32 :] = 0
    return coef, intercept


def one_target(X, y, lam):
    coef, intercept = dual(X, y.reshape(len(X)), lam)
    return coef, float(intercept)


def pools_the_means(X, y, lam):
    coef = dual(X, y, lam)[0]
    return coef, y.mean() - X.mean(axis=0) @ coef


@pytest.fixture
def file(tmp_path):
    savemat(tmp_path / "brain.mat", dict(zip("XY", recording(), strict=True)))
    return tmp_path / "brain.mat"


def test_a_solver_that_takes_many_targets_is_judged_on_them_all(file):
    report = check(dual, data=file)
    assert report.passed
    assert "on the 40 targets of brain.mat only" in str(report)
    (finding,) = check(drops_the_last_block, data=file).findings
    assert finding.when == "only from 33 targets"


def test_a_failure_on_many_private_targets_is_saved_as_a_reference(file):
    def wrong_on_these_data(X, y, lam):
        return (drops_the_last_block if np.array_equal(y, recording()[1]) else dual)(X, y, lam)

    (finding,) = check(wrong_on_these_data, data=file, cases=file.parent).findings
    (case,) = SavedCase.read(finding.case_file)
    assert finding.case_file.stat().st_size < 1000  # a reference, without the values
    assert replay(case, Target(wrong_on_these_data))[1].is_private
    assert replay(case, Target(dual))[1] is None


def test_a_solver_for_one_target_is_judged_on_some_and_the_report_says_so(file):
    report = check(one_target, data=file)
    assert report.passed
    assert "on 9 of the 40 targets of brain.mat only" in str(report)
    assert "it does not take a 2-D y" in str(report)
    wrong = check(lambda X, y, lam: one_target(X, y, 1.001 * lam), data=file, explain=False)
    assert wrong.verdict == "failed"


def test_a_silent_error_on_many_targets_is_told_and_fails_once_they_are_promised(file):
    report = check(pools_the_means, data=file)
    assert report.passed
    assert "wrong without complaint on a 2-D y" in str(report)
    promised = check(pools_the_means, data=file, supports=["multi_target"], explain=False)
    assert promised.verdict == "failed"


def test_constant_targets_hide_no_error():
    X, Y = recording()
    Y[:, np.arange(40) != 7] = 0
    wrong = check(lambda X, y, lam: one_target(X, y, 1.001 * lam), data=(X, Y), explain=False)
    assert wrong.verdict == "failed"


def test_every_operation_copes_with_many_targets():
    assert check("reference.all", data=recording(30, 220, 3), lam=5).passed


def test_a_result_that_is_costly_to_judge_meets_fewer_targets_and_the_report_says_so():
    def predict(X, y, lam, X_new):
        coef, intercept = dual(X, y, lam)
        return X_new @ coef + intercept

    both = Candidate(fit=dual, predict=predict, supports={"multi_target"})
    report = check(both, data=recording(targets=70), lam=5)
    assert report.passed
    assert "the 70 targets of the given arrays (as few as 50 for predict)" in str(report)


@pytest.mark.changes_the_bounds
def test_the_users_matrix_is_decomposed_once(monkeypatch):
    X, Y = recording()
    sizes, svd = [], np.linalg.svd
    monkeypatch.setattr(
        np.linalg, "svd", lambda a, *rest, **named: sizes.append(a.size) or svd(a, *rest, **named)
    )
    assert check(dual, data=(X, Y)).passed
    assert sizes.count(X.size) == 1


@pytest.mark.parametrize(("precision", "dtype"), [(None, "float32"), ("float64", "float64")])
def test_float32_data_reach_the_solver_as_they_are_unless_more_is_demanded(
    tmp_path, precision, dtype
):
    X, Y = recording()
    np.savez(file := tmp_path / "single.npz", X=X.astype(np.float32), y=Y[:, 0])
    seen, first = set(), np.float32(X[0, 0])

    def watched(X, y, lam):
        seen.update([X.dtype.name, y.dtype.name] * (X.shape == (60, 150)))
        return dual(X, y, lam)

    def wrong(X, y, lam):
        return dual(X, y, lam * (1.1 if X.dtype == dtype and X[0, 0] == first else 1))

    report = check(watched, data=file, precision=precision)
    assert (report.passed, report.precision, seen) == (True, dtype, {dtype, "float64"})
    (finding,) = check(wrong, data=file, precision=precision, cases=tmp_path).findings
    (case,) = SavedCase.read(finding.case_file)
    assert case.problem.X.dtype == dtype
    assert replay(case, Target(wrong))[1].is_private


def test_float32_data_hide_no_small_error_in_a_formula():
    data = tuple(each.astype(np.float32) for each in recording(targets=2))
    wrong = check(lambda X, y, lam: dual(X, y, 1.0001 * lam), data=data, explain=False)
    assert wrong.verdict == "failed"
