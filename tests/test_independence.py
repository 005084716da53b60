"""The reference never judges itself, and no witness rests on one oracle."""

import subprocess
import sys
from dataclasses import replace

import pytest

from ridgecheck import check, oracle, reference
from ridgecheck.bounds import canonical, hat, held_out
from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.builtin import built_in
from ridgecheck.conventions import Convention
from ridgecheck.explain.confirming import OraclesDisagree
from ridgecheck.judge import expect
from ridgecheck.operations import OPERATIONS, named
from tests.corpus import CORPUS
from tests.zoo.faulty_fits import FAULTS

pytestmark = pytest.mark.changes_the_bounds
FORMULAS = {
    "fit": "fit",
    "predict": "predict",
    "fitted": "predict",
    "loo_mse": "loo",
    "dual": "dual_coefficients",
    "kernel": "kernel_ridge",
    "tikhonov": "tikhonov",
    "path": "path",
    "loo": "loo",
    "loo_path": "loo_path",
    "gcv": "gcv",
    "df": "degrees_of_freedom",
    "select": "select_by_loo",
    "cv": "cross_validate",
    "budget": "budget",
    "refit": "fit",
    "tuned": "fit",
    **{name: name for name in ("fraction", "stream", "covariance", "posterior", "variance")},
}


@pytest.mark.parametrize("operation", OPERATIONS)
@pytest.mark.sampled(7)
def test_a_fault_in_the_reference_above_the_oracles_size_is_caught(operation, monkeypatch):
    right = getattr(reference, FORMULAS[operation])

    def wrong(X, *arguments, **options):
        if operation == "stream":
            is_large = sum(rows.size for rows, _ in X) > canonical.ORACLE_ENTRIES
            return right(X, arguments[0] * (1 + is_large), **options)
        if X.size <= canonical.ORACLE_ENTRIES:
            return right(X, *arguments, **options)
        if operation == "select":
            return min(set(arguments[1]) - {right(X, *arguments, **options)}, default=0)
        return right(X * 1.001, *arguments, **options)

    monkeypatch.setattr(reference, FORMULAS[operation], wrong)
    candidate = replace(built_in("reference.all"), supports=(), accuracy="textbook")
    report = check(candidate, only=f"{operation}.matches_oracle", fail_fast=True, explain=False)
    assert report.verdict == "failed"
    assert "not proven" in str(report)
    assert report.to_dict()["findings"][0]["proven"] is False


def test_exact_answers_load_no_part_of_the_reference():
    program = """
import sys
from ridgecheck.conventions import Convention
from ridgecheck.judge import expect
from ridgecheck.operations import OPERATIONS
from ridgecheck.problems.examples import example
for operation in OPERATIONS.values():
    assert not expect(example(operation, 200, 40, 1.0), Convention("free")).proven
assert "ridgecheck.reference" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", program], check=True)


@pytest.mark.parametrize("operation", ["fit", "dual", "loo", "gcv", "df", "budget"])
@pytest.mark.parametrize("name", [name for name in CORPUS if CORPUS[name].is_small])
def test_the_stand_in_is_within_its_own_bound_of_the_oracle(name, operation, monkeypatch):
    problem = CORPUS[name].recast(named(operation), gamma=1e-3)
    if operation == "gcv" and not problem.weights.all():
        problem = problem.but(sample_weight=None)
    proven = expect(problem, Convention("free"))
    monkeypatch.setattr(canonical, "ORACLE_ENTRIES", 0)
    monkeypatch.setattr(held_out, "MOST_REFITS", 0)
    monkeypatch.setattr(hat, "FULL_BASIS_ROWS", 0)
    stand_in = expect(problem, Convention("free"))
    assert (proven.proven, stand_in.proven) == (True, False)
    values = [quantity.exact for quantity in stand_in.quantities]
    assert {each.grade() for each in proven.compare_canonical(values)} == {Grade.STABLE}


def test_a_small_witness_is_confirmed_by_mpmath():
    (finding,) = check(FAULTS["lam_halved"], profile="quick").to_dict()["findings"]
    assert (finding["proven"], finding["confirmed"]) == (True, True)


def test_a_fault_in_the_oracle_accuses_nobody(monkeypatch):
    solve = oracle.fits.with_residuals
    monkeypatch.setattr(
        oracle.fits,
        "with_residuals",
        lambda X, y, lam, *rest, **options: solve(X, y, 2 * lam, *rest, **options),
    )
    with pytest.raises(OraclesDisagree):
        check(built_in("reference.svd"), profile="quick", only="matches_oracle", explain=False)
