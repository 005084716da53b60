"""A fault behind a threshold or a special case is found, placed and described."""

from linecache import getline

import numpy as np
import pytest

from ridgecheck import check
from tests.zoo import behind_branches
from tests.zoo.behind_branches import SOLVERS, plain
from tests.zoo.faulty import FAULTS

pytestmark = pytest.mark.usefixtures("short_sweep")
ONLY = ["matches_oracle", "returns"]
# Explaining these takes many large problems, so they are only caught here.
SLOW = ("both_sides_long", "many_entries", "very_tall", "two_limits", "many_columns", "in_blocks")


@pytest.mark.parametrize("name", SOLVERS)
def test_it_passes_while_right_and_is_placed_once_wrong(name, monkeypatch):
    candidate, when = SOLVERS[name]
    right = check(candidate, only=ONLY, explain=False)
    assert (right.verdict, right.unreached) == ("passed", []), str(right)
    monkeypatch.setattr(behind_branches, "WRONG", 1)
    (finding,) = check(candidate, only=ONLY, explain=name not in SLOW, fail_fast=True).findings
    if name not in SLOW:
        assert when in finding.when
        assert any("# here" in getline(*each.line) for each in finding.suspects[:3])


def test_what_no_size_reaches_is_listed_beside_the_verdict():
    def fit(X, y, lam):
        if len(X) > 10**7:
            lam = 2 * lam
        return plain(X, y, lam if X.shape[1] < 10**6 else 0)

    report = check(fit, only=ONLY)
    first = fit.__code__.co_firstlineno
    assert report.passed
    assert [each["line"] for each in report.to_dict()["unreached"]] == [first + 2, first + 3]
    assert "2 lines of it went unchecked" in repr(report)
    assert "lam = 2 * lam" in str(report).split("\n\n")[0]


def test_a_function_without_conditions_costs_no_aimed_problem():
    sizes = []

    def fit(X, y, lam):
        sizes.append(X.shape)
        return plain(X, y, lam)

    report = check(fit, only="returns", explain=False)
    assert len(sizes) < report.cases + 40


def test_a_fault_on_every_call_is_not_pinned_on_a_branch():
    def fit(X, y, lam):
        lam = lam + 1e-9
        if X.shape[1] > len(X):
            return X.T @ np.linalg.solve(X @ X.T + lam * np.eye(len(X)), y)
        return plain(X, y, lam)

    (finding,) = check(fit, only=ONLY).to_dict()["findings"]
    assert finding["lines"] == []
    assert "in code that" in finding["no_line"]
    assert "lam + 1e-09, a hidden jitter" in finding["cause"]


def test_two_faults_of_one_check_are_two_findings_with_their_own_counts():
    def fit(X, y, lam):
        if len(X) > 3000:
            lam = 2 * lam
        if X.shape[1] == 2:
            y = y / 2
        return plain(X, y, lam)

    report = check(fit, only="matches_oracle")
    assert [(each.when, each.suspects[0].text) for each in report.findings] == [
        ("only with exactly 2 columns", "y = y / 2"),
        ("only from 3,001 rows", "lam = 2 * lam"),
    ]
    counts = [each.failures for each in report.findings]
    assert min(counts) > 0
    assert sum(counts) == report.checks[0].failures


@pytest.mark.parametrize(
    ("name", "when"),
    [
        ("stream_penalises_each_batch", "only from 2 batches"),
        ("stream_drops_a_last_single_row", "only when a batch has a single row"),
        ("path_without_repeats", "only when the grid repeats a penalty"),
    ],
)
def test_batches_and_grids_are_spoken_of_as_such(name, when):
    assert [each.when for each in check(FAULTS[name], only=[*ONLY, "right_shape"]).findings] == [
        when
    ]


def test_a_child_process_is_watched_too_and_the_code_is_left_as_it_was(folder, monkeypatch):
    target = folder.solver("if len(y) > 250:\n    lam = lam * 3")
    (finding,) = folder.check(target, "--only", "matches_oracle", "--jobs", 2)[1]["findings"]
    assert finding["when"] == "only from 251 rows"
    assert finding["lines"][0] == {"file": "mine.py", "line": 5, "source": "lam = lam * 3"}
    function = SOLVERS["many_rows"][0].fit
    before = function.__code__
    check(function, only="returns", profile="quick")
    assert function.__code__ is before


def test_watching_evaluates_each_operand_once_and_only_when_the_code_would():
    counts = {"calls": 0, "operand": 0, "guarded": 0}

    def count(name):
        counts[name] += 1
        return 1

    def fit(X, y, lam):
        count("calls")
        if count("operand") > 1 and count("guarded") > 0:
            lam = 0
        return plain(X, y, lam)

    assert check(fit, only="returns", profile="quick").passed
    assert (counts["operand"], counts["guarded"]) == (counts["calls"], 0)
