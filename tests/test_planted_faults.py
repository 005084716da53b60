"""Every planted fault fails under default settings, and every check can fail."""

import pickle
from dataclasses import replace
from functools import wraps
from hashlib import blake2b

import numpy as np
import pytest

from ridgecheck import Candidate, check
from ridgecheck.operations import LAWS, OPERATIONS
from tests.zoo import correct_fits, correct_operations
from tests.zoo.faulty import FAULTS
from tests.zoo.practice import PRACTICE

RIGHT = replace(
    correct_operations.OPERATIONS["every_operation"][0],
    **{
        name: function
        for each in (
            *("covariance_by_solve", "posterior_by_cholesky", "variance_by_cholesky"),
            *("stream_by_sums", "refit_by_sums", "fraction_by_newton", "tuned_by_svd"),
        )
        for name, function in PRACTICE[each][0].operations.items()
    },
)


@pytest.mark.parametrize("name", FAULTS)
@pytest.mark.sampled(13)
def test_fault_is_caught(name):
    assert check(FAULTS[name], fail_fast=True, explain=False).verdict == "failed"


@pytest.mark.parametrize("operation", OPERATIONS)
def test_each_operation_has_three_faults_and_two_correct_solvers(operation):
    correct = correct_fits.FITS | correct_operations.OPERATIONS | PRACTICE
    assert sum(list(each.operations) == [operation] for each in FAULTS.values()) >= 3
    assert sum(list(each.operations) == [operation] for each, _ in correct.values()) >= 2


def erratic(function, operation):
    """Wrong by an amount that changes with every input, so that it obeys no identity."""

    @wraps(function)
    def wrong(X, y, *arguments, **weights):
        result = function(X, y, *arguments, **weights)
        content = blake2b(pickle.dumps((X, y, arguments))).digest()
        rng = np.random.default_rng(np.frombuffer(content, np.uint8))
        if operation == "select":
            return rng.choice(arguments[0])

        def spoil(values):
            return values * np.exp(4 * rng.standard_normal(np.shape(values)))

        return tuple(map(spoil, result)) if isinstance(result, tuple) else spoil(np.array(result))

    return wrong


def breaking(function, claim):
    """A fault of the one kind that a contract check looks for."""
    earlier = []

    @wraps(function)
    def wrong(*arguments, **weights):
        X, y = arguments[0][-1] if isinstance(arguments[0], list) else arguments[:2]
        stale = claim == "no_state" and earlier and np.shares_memory(earlier[0], X)
        earlier[:] = [X]
        if claim == "returns":
            raise RuntimeError("planted")
        result = function(*arguments, **weights)
        is_spoilt = stale or (claim == "any_layout" and not X.flags.c_contiguous)
        if claim == "inputs_unchanged":
            y += 1
        if claim == "finite_values" or is_spoilt:
            factor = 1.7 if is_spoilt else np.nan
            is_pair = isinstance(result, tuple)
            return (result[0] * factor, *result[1:]) if is_pair else np.array(result) * factor
        return np.zeros((9, 9, 9, 9)) if claim == "right_shape" else result

    return wrong


CONTRACT = ("returns", "right_shape", "finite_values", "inputs_unchanged", "any_layout", "no_state")
DECLARED = {
    "fit.standardized_penalty": correct_fits.FITS["standardised"][0],
    "kernel.kernel_ridge": Candidate(fit=correct_fits.svd, kernel=RIGHT.kernel),
}


@pytest.mark.parametrize("entry", LAWS.values(), ids=lambda entry: entry.name)
@pytest.mark.sampled(17)
def test_check_passes_a_correct_solver_and_fails_a_faulty_one(entry):
    def status(candidate):
        profile = "quick" if entry.of_every_call or entry.shapes else "default"
        report = check(candidate, only=entry.name, profile=profile, fail_fast=True, explain=False)
        return next(row.status for row in report.checks if row.name == entry.name)

    right = DECLARED.get(entry.name, RIGHT)
    needed = {
        name: getattr(right, name) if operation in (entry.operation, *entry.uses) else None
        for name, operation in OPERATIONS.items()
    }
    needed["supports"] = entry.operation.capabilities & {
        *right.supports,
        *["float32"] * bool(entry.shapes),
    }
    needed["precision"] = (
        "float32" if entry.shapes and not needed["supports"] & {"float32"} else None
    )
    right = replace(
        right, **needed, intercept="none" if entry.name == "kernel.kernel_ridge" else "free"
    )
    function = getattr(right, entry.operation.name)
    wrong = (
        breaking(function, entry.claim)
        if entry.claim in CONTRACT
        else erratic(function, entry.operation.name)
    )
    if not entry.of_every_call:  # the others pass in test_correct_solvers.py
        assert status(right) == "passed"
    assert status(replace(right, **{entry.operation.name: wrong})) == "failed"
