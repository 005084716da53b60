"""A failure explains itself: one cause, a small case, a snippet and a replay."""

import numpy as np
import pytest

from ridgecheck import Candidate, check
from tests.conftest import ROOT
from tests.zoo.correct_fits import FITS, svd
from tests.zoo.faulty_fits import FAULTS
from tests.zoo.faulty_operations import FAULTS as OPERATION_FAULTS


def findings(candidate, **options):
    return check(candidate, **{"profile": "quick", **options}).findings


@pytest.mark.parametrize(
    "name", ["lam_off_by_1e-9", "square", "zero_column", "weights_squared", "sparse_not_centred"]
)
@pytest.mark.sampled(5)
def test_one_cause_is_one_finding_in_small_integers(name):
    (finding,) = findings(FAULTS[name])
    numbers = np.concatenate([np.ravel(value) for value in finding.problem.inputs().values()])
    assert finding.problem.X.size <= 4
    assert set(numbers) <= set(range(-3, 4))


def test_two_causes_are_two_findings():
    def fit(X, y, lam):
        if X.shape[1] == 3:
            raise KeyError("three")
        return svd(X, y, 1.01 * lam)

    found = findings(fit)
    assert [each.check for each in found] == ["fit.matches_oracle", "fit.returns"]
    assert 'raise KeyError("three")' in found[1].violation.trace


def test_operations_that_share_a_fault_share_a_finding():
    candidate = Candidate(
        fit=lambda X, y, lam: svd(X, y, 1.01 * lam),
        path=lambda X, y, lams: [svd(X, y, 1.01 * lam) for lam in lams],
    )
    (finding,) = findings(candidate)
    assert "path.matches_oracle" in finding.also_breaks


def test_a_wrong_value_does_not_hide_a_reused_output():
    def fit(X, y, lam):
        return FAULTS["reuses_its_output"].fit(X, y, lam * (1 + (X.shape[1] == 1)))

    assert [each.violation.kind for each in findings(fit)] == ["value", "aliasing"]


def test_a_right_fit_is_not_blamed_for_a_wrong_loo():
    report = check(OPERATION_FAULTS["fit_and_loo_disagree"], profile="quick")
    failed = {row.name for row in report.checks if row.status == "failed"}
    assert {"loo.matches_oracle", "loo.loo_shortcut"} <= failed
    assert not any(name.startswith("fit.") for name in failed)


def test_a_fault_of_size_is_shrunk_to_where_it_starts_and_not_printed():
    report = check(FAULTS["last_partial_block_dropped"], fail_fast=True)
    assert report.findings[0].problem.X.shape == (513, 1)
    assert "too large to print" in str(report)
    assert len(str(report)) < 4000


def test_a_pass_below_stable_shows_its_witness():
    report = check(FITS["primal_lu"][0], profile="quick")
    (shortfall,) = report.shortfalls
    assert shortfall.point.digits_lost > shortfall.point.digits_owed + 4
    assert shortfall.problem.is_small
    assert not check(FITS["svd"][0], profile="quick").shortfalls


def test_one_seed_gives_one_report_with_any_number_of_workers():
    def summary(**options):
        document = check(FAULTS["zero_row"], profile="quick", **options).to_dict()
        return document | {"seconds": 0}

    assert summary(seed=3) == summary(seed=3, jobs=2) == summary(seed=3, jobs=3)
    assert summary(seed=3)["checks"] != summary(seed=4)["checks"]


@pytest.mark.parametrize(
    ("body", "result"),
    [
        ("lam *= 1 + 1e-9", "coef"),
        ("X = X.ravel(order='K').reshape(X.shape)", "coef"),
        ("y *= 2; y = y / 2", "coef"),
        ("assert len(y) != 3", "coef"),
        ("", "coef.squeeze()"),
        ("y = fit.__dict__.setdefault(str(X.shape), y.copy())", "coef"),
        ("y = y * (1 + (len(y) > 70))", "coef"),
    ],
)
@pytest.mark.sampled(7)
def test_snippet_and_replay_fail_until_the_fault_is_mended(folder, body, result):
    target = folder.solver(body, "lib/mine.py", result)
    status, report = folder.check(target, "--only", "[mir][ani][tpg]*", "--only", "returns", "-x")
    (finding,) = report["findings"]
    folder.write("snippet.py", finding["snippet"])
    assert status == 1
    assert folder.python("-B", "snippet.py").returncode == 1
    assert folder.run("replay", finding["case_file"], "lib/mine.py:fit").returncode == 1
    folder.solver("", "lib/mine.py")
    mended = folder.python("-B", "snippet.py")
    assert mended.returncode == 0, mended.stderr
    assert folder.run("replay", finding["case_file"], "lib/mine.py:fit").returncode == 0


@pytest.mark.slow
def test_the_examples_get_their_verdicts_and_leave_nothing_behind(folder):
    for name in ("right.py", "wrong.py"):
        folder.write(name, (ROOT / "examples" / name).read_text())
    status, report = folder.check("right.py:fit")
    assert (status, report["verdict"], report["grade"]) == (0, "passed", "textbook")
    status, report = folder.check("wrong.py:fit")
    assert (status, report["verdict"], report["grade"]) == (1, "failed", None)
    assert "ridgecheck replay " in report["text"]
    assert sorted(path.name for path in folder.path.rglob("*")) == ["right.py", "wrong.py"]
