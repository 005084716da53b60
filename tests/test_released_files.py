"""What version 0.1.0 wrote still opens, and means the same."""

import json
import shutil

import pytest

from ridgecheck import check, load_case
from ridgecheck.candidates.loading import Target
from ridgecheck.report.replaying import replay
from ridgecheck.report.saved_cases import SavedCase
from tests.conftest import ROOT
from tests.data.release_0_1 import solvers
from tests.data.release_0_1.solvers import normal_equations, right, two_faults

FOLDER = ROOT / "tests" / "data" / "release_0_1"


@pytest.mark.parametrize(
    ("file", "wrong", "mended"),
    [
        ("raises.json", "two_faults", "right"),
        ("known_failures.json", "two_faults", "right"),
        ("large.json", "wrong_when_large", "right"),
        ("folds.json", "unweighted_cv", "right_cv"),
        ("below_direct.json", "normal_equations", "right"),
    ],
)
def test_a_saved_case_fails_until_the_fault_is_mended(file, wrong, mended):
    for case in SavedCase.read(FOLDER / file):
        assert replay(case, Target(getattr(solvers, wrong)))[1].check == case.check
        assert replay(case, Target(getattr(solvers, mended)))[1] is None
    assert list(load_case(FOLDER / file))[:3] == ["X", "y", "lam"]


def test_a_baseline_keeps_its_known_failures_and_its_grade(tmp_path):
    def passes(candidate, file, **options):
        copy = shutil.copy(FOLDER / file, tmp_path)
        return check(candidate, profile="quick", baseline=copy, **options).passed

    def three_faults(X, y, lam):
        return two_faults(X, y, lam * (1 + (X.shape == (9, 8))))

    assert passes(two_faults, "known_failures.json")
    assert passes(two_faults, "known_failures.json", seed=1)
    assert not passes(three_faults, "known_failures.json")
    assert passes(right, "stable.json")
    assert not passes(normal_equations, "stable.json")


def test_a_report_has_every_field_that_it_had():
    old = json.loads((FOLDER / "report.json").read_text())
    new = check(two_faults, profile="quick").to_dict()
    assert (new["schema"], new["verdict"]) == (old["schema"], old["verdict"])
    assert old.keys() <= new.keys()
    for part in ("checks", "findings"):
        assert old[part][0].keys() <= new[part][0].keys()
