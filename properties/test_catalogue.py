"""The package's own checks: on every reference solver, or on each --candidate."""

from dataclasses import replace

from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.testing import check_parameters


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    references = [name for name in BUILT_IN if name.startswith("reference.")]
    parameters = check_parameters(
        option("candidate") or [replace(built_in(name), name=name) for name in references],
        profile=option("ridge_profile") or ("default" if option("candidate") else "quick"),
        seeds=range(option("ridge_seeds")),
        jobs=1 if hasattr(metafunc.config, "workerinput") else None,
    )
    metafunc.parametrize(("candidate", "check"), parameters)


def test_check(candidate, check):
    check(candidate)
