"""No correct solver is accused, and each gets the grade that its method earns."""

import pytest

from ridgecheck import check
from ridgecheck.bounds.grades import Grade
from ridgecheck.search import running
from tests.zoo.correct import SOLVERS


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.sampled(13)
def test_passes_within_its_grade(name, monkeypatch):
    """On one seed each. The soak runs many, aims at their branches, and holds each fit to exactly
    its grade."""
    monkeypatch.setattr(running, "aim", lambda *_: ())
    candidate, expected = SOLVERS[name]
    report = check(candidate, profile="quick", seed=list(SOLVERS).index(name), explain=False)
    assert report.passed, str(report)
    assert report.worst <= Grade[expected.upper()]


@pytest.mark.parametrize("name", ["smaller_gram", "primal_lu"])
@pytest.mark.slow
def test_passes_the_default_profile_with_its_large_problems(name):
    candidate, expected = SOLVERS[name]
    report = check(candidate, explain=False)
    assert (report.verdict, report.grade) == ("passed", expected)
    assert report.cases >= 2000
    assert min(report.tally.largest) > 2000
