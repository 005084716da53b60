"""Each right solver is told the weaknesses that it has, and each remedy removes its weakness."""

from functools import cache

import numpy as np
import pytest

from ridgecheck import Candidate, check
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.local import LocalSolver
from ridgecheck.candidates.meeting import meet
from ridgecheck.explain.remedies import KINDS
from ridgecheck.explain.weaknesses import Gauntlet
from tests.zoo import correct_fits as fits
from tests.zoo.correct import SOLVERS
from tests.zoo.weaknesses import WEAKNESSES


def weaknesses(candidate):
    solver = LocalSolver(Target(candidate))
    meet(solver)
    found = Gauntlet(solver).weaknesses(next(iter(solver.declaration.supports)))
    return {each.name: each for each in found}


@cache
def of_the_zoo(name):
    return weaknesses(SOLVERS[name][0])


@pytest.mark.parametrize("name", SOLVERS)
@pytest.mark.sampled(13)
def test_it_is_told_the_weaknesses_of_its_method_and_no_others(name):
    must, may = WEAKNESSES[name]
    assert must <= of_the_zoo(name).keys() <= must | may


def following(remedy, operation):
    """A solver that is the remedy's code, around the normal equations if it asks for a formula."""

    def solver(*arguments, sample_weight=None):
        names = dict(zip(operation.parameters, arguments, strict=True))
        names |= {"np": np, "solve": fits.smaller_gram}
        if sample_weight is not None:
            roots = np.sqrt(sample_weight)
            names |= {"X": names["X"] * roots[:, None], "y": names["y"] * roots}
        exec(remedy.code, names)
        results = tuple(names[each] for each in operation.results if each in names)
        return results if len(results) > 1 else results[0]

    def unweighted(*arguments):
        return solver(*arguments)

    takes_weights = (
        operation.results[0] == "coef" and not operation.packing and "means" not in remedy.code
    )
    return Candidate(**{operation.name: solver if takes_weights else unweighted})


REMEDIED = (
    *(
        "primal_cholesky",
        "dual_cholesky",
        "smaller_gram",
        "sufficient_statistics",
        "ones_last_pinv",
    ),
    *("plain_qr", "woodbury", "lsqr", "loo_by_subtraction", "gcv_by_smaller_gram"),
    *("df_by_smaller_gram", "dual_by_smaller_gram", "tikhonov_by_inverse"),
    *(
        "covariance_by_difference",
        "posterior_by_woodbury",
        "variance_by_inverse",
        "stream_by_running_means",
    ),
)


@pytest.mark.parametrize("name", REMEDIED)
@pytest.mark.sampled(5)
def test_each_remedy_removes_its_weakness(name):
    found, after = of_the_zoo(name), {}
    assert found
    for weakness in found.values():
        code = weakness.remedy.code
        if code not in after:
            after[code] = weaknesses(following(weakness.remedy, weakness.sketch.operation))
        assert weakness.name not in after[code]


def test_every_kind_has_its_remedy_tested():
    assert {kind for name in REMEDIED for kind in of_the_zoo(name)} == dict(KINDS).keys()


def test_the_report_answers_first_and_gives_each_weakness_with_a_witness():
    report = check(fits.primal_lu, profile="quick")
    opening = str(report).split("\n\n")[0]
    labels = [line[:13].strip() for line in opening.splitlines()[1:]]
    assert labels == ["called as", "objective", "trust", "grade", "", "change"]
    assert "direct > [textbook]" in opening
    wide = report.to_dict()["weaknesses"][0]
    assert (wide["name"], wide["operation"], wide["digits_lost"] > 10) == ("wide", "fit", True)
    assert "solve in the dual" in wide["remedy"]
    assert wide["witness"]["shape"][0] < wide["witness"]["shape"][1]
    assert wide["witness"]["confirmed"]
    assert check(fits.svd, profile="quick").weaknesses == []
