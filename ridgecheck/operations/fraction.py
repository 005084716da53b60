"""fraction(X, y, share): for each target, the fit whose norm is that share of least squares'."""

from dataclasses import replace

from ridgecheck.arrays import norm
from ridgecheck.bounds.answers import by_target, coefficients, expected, rank_decision
from ridgecheck.bounds.canonical import canonical_forms
from ridgecheck.bounds.coefficients import coefficient_bounds
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.grades import Grade
from ridgecheck.bounds.norm_budget import NO_PLACE, fit_bounds, norm_errors, within_budget
from ridgecheck.bounds.rounding import FIRST_ORDER_LIMIT, Rounding
from ridgecheck.bounds.truth import solve
from ridgecheck.conventions import Convention
from ridgecheck.errors import NoVerdict
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.budget import BUDGET
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.operation import Operation
from ridgecheck.problems.arguments import NORM_SHARE
from ridgecheck.problems.problem import Problem

# NumPy's pinv cuts off at 1e-15. Centred wide data always have a null vector, whose noise is often
# above the lower cutoffs that a fit at lam = 0 may use.
PINV_ROUNDOFFS = 9


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    if convention.intercept == "penalized":
        raise NoVerdict(NO_PLACE)
    if not 0 < (share := problem.share) <= 1:
        raise NoVerdict("a share is above 0 and at most 1")
    solved, bounds = [], []
    for form in canonical_forms(problem, convention, None):
        shortest = solve(form, rounding)
        radius, of_radius = share * shortest.coef_norm, share * coefficient_bounds(shortest)
        if not of_radius[Grade.STABLE] < FIRST_ORDER_LIMIT * radius:
            raise NoVerdict("the least-squares fit has no norm to take a share of")
        solved.append(shortest if share == 1 else within_budget(form, radius * radius, rounding))
        bounds.append(fit_bounds(solved[-1], norm_errors(solved[-1], radius, of_radius)))
    pairs = zip(coefficients(problem, solved), zip(*bounds, strict=True), strict=True)
    quantities = (replace(each, bounds=by_target(problem, own)) for each, own in pairs)
    # Its condition number is that of least squares, which every solver has to find first.
    condition = shortest.primal_inverse * shortest.gram_size
    return replace(
        expected(solved, *quantities, **rank_decision(shortest, PINV_ROUNDOFFS / 2)),
        condition=condition,
    )


FRACTION = Operation(
    name="fraction",
    known_as=r"frac|\bshare\b",
    further=(NORM_SHARE,),
    results=("coef", "intercept"),
    effort=BUDGET.effort,
    exact=exact,
    in_mpmath=slow_oracle("fraction"),
    reference=reference_formula("fraction"),
)


@FRACTION.law()
def share_of_the_norm(trial: Trial) -> Outcome:
    """Half the share gives half the norm."""
    scale = canonical_forms(trial.problem, trial.convention, None)[0].design.scale
    units = 1.0 if scale is None else scale
    whole, half = trial.ask(), trial.ask(share=trial.problem.share / 2)
    tolerance = (whole.error + 2 * half.error) * norm(units + 0 * whole.value)
    return equal(norm(whole.value * units), 2 * norm(half.value * units), tolerance)
