"""What every operation owes its caller."""

from dataclasses import replace

import numpy as np

from ridgecheck.arrays import norm
from ridgecheck.bounds.comparison import INFORMATIVE_SHARE, Comparison
from ridgecheck.bounds.rounding import FLOAT32, PLAIN_ROUNDOFFS
from ridgecheck.candidates.solver import FATAL
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import BROKE_DOWN, CLIFF, Judgement, Miss, judge
from ridgecheck.laws.law import NO_ANSWER, Held, Need, Outcome, Violation, all_of, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.problems.arguments.kind import DENSE_LAYOUTS
from ridgecheck.problems.examples import PLAIN_CONDITION
from ridgecheck.problems.problem import Problem


def matches_oracle(made: Judgement) -> Outcome:
    """The result is the exact answer, to within the rounding error that this input allows."""
    if not made.comparisons:
        raise NoVerdict(NO_ANSWER)
    if made.is_right:
        return Held(made.is_informative)
    miss = made.miss(made.required)
    name, score = miss.comparison.quantity.name, miss.comparison.quantity.chosen_by
    cause = "its tolerance" if made.is_iterative else "rounding"
    gap = f"{miss.error:.3g}, where {cause} allows {miss.bound:.3g}"
    if not np.isfinite(miss.comparison.got).all():
        message = ": ".join(filter(None, [f"it returned NaN or infinity in {name}", made.charge]))
    elif made.charge:
        message = made.charge
    elif not score:
        message = f"the error in {name} is {gap}"
    elif miss.error < np.inf:
        message = f"the chosen {name}'s {score} is above the least by {gap}"
    else:
        message = f"the chosen {name} is not one of those offered"
    warnings, is_cliff = made.reply.warnings[:3], made.charge.startswith(CLIFF)
    return Violation(
        "value", message, miss.ratio, miss, made.grade, warnings=warnings, is_cliff=is_cliff
    )


def returns(made: Judgement) -> Outcome:
    """On a fair input it returns: it does not raise, hang or end the process."""
    failure = made.reply.failure
    if failure is None or (failure.kind == "malformed" and not made.is_right):
        return Held()
    if made.is_right:
        raise NoVerdict(made.excuse)
    kind = failure.origin.partition(":")[0] or failure.kind
    message = f"it raised {failure.message}" if failure.kind == "raised" else failure.message
    return Violation(
        kind, message, trace=failure.trace, origin=failure.origin, warnings=made.reply.warnings[:3]
    )


def right_shape(made: Judgement) -> Outcome:
    """The result is real numbers, in the shape that the operation prescribes."""
    failure = made.reply.failure
    if failure is None:
        return Held()
    if failure.kind != "malformed" or made.is_right:
        raise NoVerdict(NO_ANSWER)
    return Violation("malformed", failure.message, shape=made.expected.quantities[0].exact.shape)


def finite_values(made: Judgement) -> Outcome:
    """The result holds no NaN or infinity."""
    if not made.comparisons:
        raise NoVerdict(NO_ANSWER)
    if made.is_finite:
        return Held()
    outcome = matches_oracle(made)
    if isinstance(outcome, Violation):
        return outcome
    raise NoVerdict(BROKE_DOWN)


def inputs_unchanged(made: Judgement) -> Outcome:
    """The caller's arrays are the same after the call as before it."""
    if changed := made.reply.changed_inputs:
        names = " and ".join(changed)
        return Violation(
            "mutation", f"it changed the caller's {names}", origin=f"it changed {changed[0]}"
        )
    return Held()


def any_layout(trial: Trial) -> Outcome:
    """C order, Fortran order and a strided view give the same result."""
    first, *others = (trial.ask(layout=layout) for layout in DENSE_LAYOUTS)
    if not trial.problem.operation.has_one_answer:
        made = trial.judgements
        if len({each.is_right for each in made}) > 1:
            return Violation("value", "it is right in one memory layout and wrong in another")
        return Held(made[0].is_informative)
    return all_of(*(equal(first.value, other.value, 2 * first.error) for other in others))


def no_state(trial: Trial) -> Outcome:
    """A result does not depend on earlier calls, and later calls do not change it."""
    alone = trial.judge(trial.problem)
    if not alone.is_right or not alone.comparisons:
        raise NoVerdict("the candidate is wrong on this problem by itself")
    for step, name in enumerate(["everything", *trial.problem.inputs()], start=1):
        # Data that no cache has seen, but no harder than the problem that it just got right.
        fresh = trial.problem.but(y=trial.problem.y * 2.0**-step)
        if name != "X":
            fresh = fresh.but(X=fresh.X * (1 + 2.0**-50 * step))
        earlier = _differing(fresh, name)
        second = judge(trial.solver, fresh, after=earlier)
        if second.reply.failure and second.reply.failure.kind in FATAL:
            trial.judgements.append(second)  # so that the run ends, as for any other call
            raise NoVerdict(NO_ANSWER)
        if second.reply.changed_earlier_result:
            message = "the second call overwrote the array that the first call returned"
            return Violation("aliasing", message, calls=(earlier, fresh))
        if not second.is_right:
            message = f"it is wrong after a call that differs in {name}"
            miss = second.miss(second.required) if second.comparisons else None
            return Violation("state", message, miss=miss, calls=(earlier, fresh))
    return Held(alone.is_informative)


def _differing(problem: Problem, name: str) -> Problem:
    """A problem of the same shapes that differs in one input, or in all."""
    kinds = [kind for kind, _ in problem.arguments() if name in (kind.name, "everything")]
    return problem.but(**{kind.name: kind.varied(problem) for kind in kinds})


def keeps_its_precision(trial: Trial) -> Outcome:
    """On a plain problem, a result in float32 is as accurate as float32 arithmetic makes it."""
    made = trial.judge(trial.problem)
    if not made.comparisons or made.excuse:
        raise NoVerdict(NO_ANSWER)
    first, rounding = made.comparisons[0], made.expected.rounding
    size, error = norm(first.quantity.exact), norm(first.got - first.quantity.exact)
    allowed = (PLAIN_ROUNDOFFS * FLOAT32.unit + PLAIN_CONDITION * rounding.stopping) * size
    if error <= allowed:
        return Held(allowed < INFORMATIVE_SHARE * size, error / allowed)
    whole = np.array([error]), np.array([size]), np.full((4, 1), allowed)
    comparison = Comparison(replace(first.quantity, scale=None), first.got, *whole)
    n, p = trial.problem.X.shape
    message = (
        f"on a plain {n} x {p} problem its relative error is {error / size:.1e}, where float32 "
        f"leaves at most {allowed / size:.1e}"
    )
    miss = Miss(comparison, 0, made.required, error / allowed, made.expected.proven)
    return Violation("value", message, miss.ratio, miss)


IN_FLOAT32 = Need(
    lambda declaration, operation: (
        declaration.precision == FLOAT32 or "float32" in declaration.supports[operation]
    ),
    "needs float32",
)
# Hardware switches to fewer bits at some size, and the worst-case bounds are too wide to see it.
PLAIN_SHAPES = ((6, 3), (16, 8), (8, 24), (64, 32), (256, 64))
OF_EVERY_CALL = (matches_oracle, returns, right_shape, finite_values, inputs_unchanged)
OF_SEVERAL_CALLS = (any_layout, no_state)
