"""What every operation owes its caller."""

import numpy as np

from ridgecheck.candidates.solver import FATAL
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import Judgement, judge
from ridgecheck.laws.law import NO_ANSWER, Held, Outcome, Violation, all_of, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.problems.arguments.kind import DENSE_LAYOUTS
from ridgecheck.problems.problem import Problem


def matches_oracle(made: Judgement) -> Outcome:
    """The result is the exact answer, to within the rounding error that this input allows."""
    if not made.comparisons:
        raise NoVerdict(NO_ANSWER)
    if made.is_right:
        return Held(made.is_informative)
    miss = made.miss(made.required)
    name, score = miss.comparison.quantity.name, miss.comparison.quantity.chosen_by
    cause = "its tolerance" if made.tolerance else "rounding"
    gap = f"{miss.error:.3g}, where {cause} allows {miss.bound:.3g}"
    if not np.isfinite(miss.comparison.got).all():
        message = f"it returned NaN or infinity in {name}"
    elif not score:
        message = f"the error in {name} is {gap}"
    elif miss.error < np.inf:
        message = f"the chosen {name}'s {score} is above the least by {gap}"
    else:
        message = f"the chosen {name} is not one of those offered"
    return Violation("value", message, miss.ratio, miss, made.grade, warnings=made.reply.warnings)


def returns(made: Judgement) -> Outcome:
    """On a fair input it returns: it does not raise, hang or end the process."""
    failure = made.reply.failure
    if failure is None or failure.kind == "malformed":
        return Held()
    if made.is_right:
        raise NoVerdict("it raised on a problem beyond the reach of its grade")
    kind = failure.message.partition(":")[0] if failure.trace else failure.kind
    kind = kind if failure.kind == "raised" else failure.kind
    message = f"it raised {failure.message}" if failure.kind == "raised" else failure.message
    return Violation(kind, message, trace=failure.trace, warnings=made.reply.warnings)


def right_shape(made: Judgement) -> Outcome:
    """The result is real numbers, in the shape that the operation prescribes."""
    failure = made.reply.failure
    if failure is None:
        return Held()
    if failure.kind != "malformed":
        raise NoVerdict(NO_ANSWER)
    return Violation("malformed", failure.message, shape=made.expected.quantities[0].exact.shape)


def finite_values(made: Judgement) -> Outcome:
    """The result holds no NaN or infinity."""
    if not made.comparisons:
        raise NoVerdict(NO_ANSWER)
    if all(np.isfinite(each.got).all() for each in made.comparisons):
        return Held()
    outcome = matches_oracle(made)
    if isinstance(outcome, Violation):
        return outcome
    raise NoVerdict("it broke down on a problem beyond the reach of its grade")


def inputs_unchanged(made: Judgement) -> Outcome:
    """The caller's arrays are the same after the call as before it."""
    if changed := made.reply.changed_inputs:
        return Violation("mutation", f"it changed the caller's {' and '.join(changed)}")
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


OF_EVERY_CALL = (matches_oracle, returns, right_shape, finite_values, inputs_unchanged)
OF_SEVERAL_CALLS = (any_layout, no_state)
