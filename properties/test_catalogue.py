"""Each law of the catalogue on the reference: in the seeded sweep, and under Hypothesis."""

from dataclasses import replace
from random import randrange

import pytest
from hypothesis import settings

from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.testing import bound_checks


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    profile, seeds = option("ridge_profile") or "quick", range(option("ridge_seeds") or 1)
    steering = seeds if settings().derandomize else [randrange(2**32) for _ in seeds[:1]]
    references = {
        name: replace(built_in(name), name=name) for name in BUILT_IN if "reference." in name
    }
    checks = [
        check
        for each in references.values()
        for check in bound_checks(each, profile=profile, seeds=seeds)
    ]
    checks += bound_checks(
        references["reference.all"], profile=profile, seeds=steering, search="hypothesis"
    )
    metafunc.parametrize(
        "check", [pytest.param(each, id=each.id, marks=each.marks) for each in checks]
    )


def test_check(check):
    check()
