"""Only a new failure or a lower grade fails a run that has a baseline."""

import json

import numpy as np
import pytest

from ridgecheck import UsageError, check
from ridgecheck.operations import OPERATIONS
from ridgecheck.problems.build import build
from ridgecheck.problems.problem import CAPABILITIES
from ridgecheck.problems.recipes import choose_features, choose_recipe, numpy_chooser
from ridgecheck.report import storage
from ridgecheck.report.saved_cases import SavedCase
from tests.zoo.correct_fits import primal_lu, svd


def wrong_when(applies):
    return lambda X, y, lam: svd(X, y, lam * (1 + applies(X)))


ONE_COLUMN = wrong_when(lambda X: X.shape[1] == 1)


@pytest.fixture
def run(tmp_path):
    def run(candidate, **options):
        return check(candidate, profile="quick", baseline=run.file, **options)

    run.file = tmp_path / "baseline.json"
    return run


def test_a_known_failure_passes_with_its_reason_and_case(run):
    assert run(ONE_COLUMN, update_baseline=True).passed
    document = json.loads(run.file.read_text())
    assert SavedCase.parse(document["known"][0]["saved_cases"][0], run.file).problem.X.shape == (
        1,
        1,
    )
    document["known"][0]["reason"] = "waiting for upstream"
    run.file.write_text(json.dumps(document))
    for report in (run(ONE_COLUMN), run(ONE_COLUMN, update_baseline=True)):
        assert report.passed
        assert (report.checks[0].status, report.checks[0].reason) == (
            "known",
            "waiting for upstream",
        )
    assert [path.name for path in run.file.parent.iterdir()] == ["baseline.json"]


def test_the_cases_in_a_baseline_replay(folder):
    target = folder.solver("lam *= 1 + (len(y) == 2)")
    assert folder.check(target, "--baseline", "known.json", "--update-baseline")[0] == 0
    assert folder.run("replay", "known.json", target).returncode == 1
    assert folder.run("replay", "known.json", folder.solver()).returncode == 0


@pytest.mark.parametrize("seed", range(1, 6))
def test_a_known_failure_stays_known_on_other_seeds(run, seed):
    run(ONE_COLUMN, update_baseline=True)
    assert run(ONE_COLUMN, seed=seed).passed


def test_a_known_failure_does_not_hide_a_new_one_in_the_same_check(run):
    run(ONE_COLUMN, update_baseline=True)
    report = run(wrong_when(lambda X: X.shape[1] == 1 or X.shape == (9, 8)))
    assert not report.passed
    assert "more problems now fail" in str(report)


def test_a_mended_failure_is_pointed_out(run):
    run(ONE_COLUMN, update_baseline=True)
    report = run(svd)
    assert report.passed
    assert "fit.matches_oracle is mended" in str(report)


def test_a_lower_grade_fails(run):
    run(svd, update_baseline=True)
    report = run(primal_lu)
    assert report.verdict == "failed"
    assert "fell from stable to textbook" in str(report)
    assert "<failure" in report.to_junit()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not JSON"),
        ('{"name": "notes"}', "not a ridgecheck baseline"),
        ('{"format": "ridgecheck baseline", "version": 99}', "Upgrade"),
        ('{"format": "ridgecheck baseline", "version": 1, "known": [{}]}', "damaged"),
    ],
)
def test_a_file_that_cannot_be_read_is_never_overwritten(run, content, cause):
    run.file.write_text(content)
    with pytest.raises(UsageError, match=cause):
        run(svd, update_baseline=True)
    assert run.file.read_text() == content


@pytest.mark.parametrize("operation", OPERATIONS.values(), ids=str)
def test_saved_problems_come_back_bit_for_bit(operation):
    choose = numpy_chooser(np.random.default_rng(0))
    for shape in [(3, 2)] * 30 + [(90, 70)]:
        features = choose_features(choose, operation, CAPABILITIES)
        problem = build(choose_recipe(choose, operation, shape, features))
        restored = storage.decode(json.loads(json.dumps(storage.encode(problem))))
        assert (restored.digest(), restored.features) == (problem.digest(), problem.features)
