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


@pytest.mark.slow
def test_the_cases_in_a_baseline_replay(folder):
    target = folder.solver("lam *= 1 + (len(y) == 2)")
    assert folder.check(target, "--baseline", "known.json", "--update-baseline")[0] == 0
    assert folder.run("replay", "known.json", target).returncode == 1
    assert folder.run("replay", "known.json", folder.solver()).returncode == 0


@pytest.mark.parametrize("seed", range(1, 3))
@pytest.mark.sampled(2)
def test_a_known_failure_stays_known_on_other_seeds(run, seed):
    run(ONE_COLUMN, update_baseline=True)
    assert run(ONE_COLUMN, seed=seed).passed


def test_a_known_failure_does_not_hide_a_new_one_in_the_same_check(run):
    run(ONE_COLUMN, update_baseline=True)
    report = run(wrong_when(lambda X: X.shape[1] == 1 or X.shape == (9, 8)))
    assert not report.passed
    assert "more problems now fail" in str(report)


def raises_when(applies, error, fit=svd):
    def raising(X, y, lam):
        if applies(X):
            raise error
        return fit(X, y, lam)

    return raising


@pytest.fixture(scope="module")
def two_known(tmp_path_factory):
    file = tmp_path_factory.mktemp("known") / "baseline.json"
    check(TWO_FAULTS, profile="quick", baseline=file, update_baseline=True)
    return file


TWO_FAULTS = raises_when(lambda X: len(X) == 2, KeyError("two"), ONE_COLUMN)


@pytest.mark.parametrize(
    "options",
    [
        {"seed": 1},
        {"seed": 2, "fail_fast": True},
        {"only": ["*_oracle", "returns"], "seed": 3},
        {"search": "hypothesis", "only": ["*_oracle", "returns"]},
    ],
    ids=str,
)
@pytest.mark.sampled(5)
def test_a_new_cause_or_a_new_kind_of_input_is_new_and_shown(two_known, options):
    def new(candidate):
        report = check(candidate, baseline=two_known, profile="quick", **options)
        assert report.passed == all(each.known is not None for each in report.findings)
        return [each for each in report.findings if each.known is None]

    assert new(TWO_FAULTS) == []
    other_error = raises_when(lambda X: len(X) == 2 and X.shape[1] > 1, IndexError(), TWO_FAULTS)
    assert new(other_error)[0].violation.kind == "IndexError"
    wider = wrong_when(lambda X: X.shape[1] in (1, 3))
    assert (
        new(raises_when(lambda X: len(X) == 2, KeyError("two"), wider))[0].problem.X.shape[1] == 3
    )


@pytest.mark.slow
def test_a_known_failure_stays_known_under_a_larger_profile(two_known):
    assert check(TWO_FAULTS, baseline=two_known, seed=5).passed


@pytest.mark.slow
def test_a_small_error_everywhere_does_not_hide_a_large_one(run):
    run(wrong_when(lambda X: 1e-8), update_baseline=True)
    assert run(wrong_when(lambda X: 1e-8), seed=1).passed
    assert not run(wrong_when(lambda X: 1e-8 + (len(X) == 3)), seed=1).passed


@pytest.mark.slow
def test_an_update_from_a_smaller_run_keeps_what_it_did_not_reach(run):
    tall = wrong_when(lambda X: len(X) > 1000)
    check(tall, baseline=run.file, update_baseline=True, only="matches_oracle")
    document = json.loads(run.file.read_text())
    document["known"][0] |= {"reason": "waiting for upstream", "ticket": 7}
    run.file.write_text(json.dumps(document))
    for options in ({}, {"data": (np.eye(3), np.arange(3.0))}, {"only": "returns"}):
        run(tall, update_baseline=True, **options)
        assert json.loads(run.file.read_text())["known"] == document["known"]
    run(svd, update_baseline=True)
    assert json.loads(run.file.read_text())["known"] == []


@pytest.mark.slow
def test_two_updates_at_once_are_both_kept(run):
    def meanwhile(X, y, lam, done=[]):  # noqa: B006
        if not done:
            done.append(run(TWO_FAULTS, update_baseline=True, only="returns"))
        return ONE_COLUMN(X, y, lam)

    run(meanwhile, update_baseline=True, only="matches_oracle")
    known = json.loads(run.file.read_text())["known"]
    assert [entry["check"] for entry in known] == ["fit.returns", "fit.matches_oracle"]


def test_a_fall_in_precision_fails_and_names_the_libraries_that_changed(run):
    run(svd, update_baseline=True)
    document = json.loads(run.file.read_text())
    assert document["versions"]["numpy"] == np.__version__
    run.file.write_text(json.dumps(document | {"versions": {"numpy": "1.0"}}))
    report = run(lambda X, y, lam: svd(X, y, lam).astype(np.float32))
    assert report.verdict == "failed"
    assert "fell from float64 to float32" in str(report)
    assert "numpy 1.0 to" in str(report)


@pytest.mark.parametrize(
    "change",
    [
        {"check": "fit.nothing"},
        {"reason": None},
        {"saved_cases": 3},
        {"saved_cases": [{}]},
        {"inputs": [{"colour": {}}]},
        {"failing": []},
        {"origins": 1},
    ],
    ids=str,
)
def test_a_baseline_that_was_edited_badly_gets_a_message(run, two_known, change):
    document = json.loads(two_known.read_text())
    document["known"][0] |= change
    run.file.write_text(json.dumps(document))
    with pytest.raises(UsageError, match="damaged"):
        run(svd)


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
