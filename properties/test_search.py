"""Every check of the catalogue under Hypothesis, which explores beyond the fixed sweep."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ridgecheck.problems.strategies import problems

from ridgecheck.candidates.declaring import meet
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Violation

SOLVER = LocalSolver(Target("reference.all"))
meet(SOLVER)
# matches_oracle subsumes the rest of what is checked on every call.
CHECKS = [
    check
    for check in catalogue()
    if (check.claim == "matches_oracle" or not check.of_every_call)
    and not check.obstacle(SOLVER.declaration)
]


@pytest.mark.parametrize("check", CHECKS, ids=lambda check: check.name)
@settings(max_examples=12)
@given(data=st.data())
def test_reference_obeys(check, data):
    supports = SOLVER.declaration.supports[check.operation]
    supports = supports if check.of_every_call else {"sample_weight"}
    problem = data.draw(problems(check.operation, centred=True, supports=supports, largest=5))
    try:
        outcome = check.judge(SOLVER, problem)
    except NoVerdict:
        return
    assert not isinstance(outcome, Violation), outcome.message
