"""The readings of one call that may be judged, and how near each is to a ridge answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ridgecheck.arrays import Array, norm
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.candidates.solver import Reply
from ridgecheck.explain import probing
from ridgecheck.explain.probing import COMMON
from ridgecheck.operations import FIT, Operation
from ridgecheck.reading.answers import Answer
from ridgecheck.reading.calls import Call
from ridgecheck.reading.forms import MEANS
from ridgecheck.reading.leaves import Leaf
from ridgecheck.reading.names import COEFFICIENTS, INTERCEPT, NOT_AN_INTERCEPT, meaning
from ridgecheck.reading.trials import FIRST, FLIPPED, Example, Run, posed

# One number is easily matched by chance, so it must match closely.
CLOSE_FOR_A_NUMBER = 1e-5
# So many readings are tried under the rarer conventions, which is slow.
MOST_IDENTIFIED = 8


def exact_result(operation: Operation, sample: Example = FIRST) -> Array:
    return (
        probing.expect_example(posed(operation, sample), COMMON[0], Arithmetic())
        .quantities[0]
        .exact
    )


@dataclass(frozen=True, eq=False)
class Option:
    call: Call
    answer: Answer
    runs: Sequence[Run]  # on FIRST, FLIPPED and SECOND, and perhaps more

    @property
    def operation(self) -> Operation:
        return self.answer.operation

    @property
    def key(self) -> str:
        """What a baseline pins."""
        return "; ".join([*self.call.lines("f"), *self.answer.lines()])

    @cached_property
    def values(self) -> list[tuple[Array, ...]]:
        return [() if run.error else run.values(self.answer) for run in self.runs]

    @cached_property
    def calls(self) -> list[probing.Call]:
        first, _, *others = zip(self.runs, self.values, strict=True)
        pairs = first, *others
        return [(posed(self.operation, run.sample), Reply(got)) for run, got in pairs if got]

    @cached_property
    def is_plausible(self) -> bool:
        """Whether it follows y as the operation's result does, be it right or wrong."""
        if not (self.values[0] and self.values[1]):
            return False
        if self.operation.is_choice:
            if "[-1]" in self.answer.leaf.source:  # the last entry of a path
                return False
            return bool(np.isclose(self.values[0][0], self.runs[0].names["lams"]).any())
        if self.operation.forms and (powers := self.operation.forms.response_powers):
            value, other = self.values[0][0], self.values[1][0]
            return any(_follows(value, other, abs(FLIPPED.response) ** power) for power in powers)
        exact, flipped = exact_result(self.operation), exact_result(self.operation, FLIPPED)
        factor = np.sum(exact * flipped) / np.sum(exact * exact)
        is_input = not self.answer.rank and np.allclose(self.values[0][0], FIRST.lam)
        return not is_input and _follows(self.values[0][0], self.values[1][0], factor)

    @cached_property
    def common(self) -> probing.Match:
        """The best of the usual conventions."""
        best = probing.Match(COMMON[0], np.inf)
        conventions = probing.common_for(self.operation) if self.calls else ()
        for convention in (
            each for each in conventions if each.standardize or not self.answer.scales
        ):
            # Where nothing is learned from the rows, the leverages give the same choice as refits.
            roughly = self.operation.is_choice and convention.penalty == "sum"
            roughly &= not convention.standardize
            if (error := probing.misfit(self.calls, convention, roughly)) < best.error:
                best = probing.Match(convention, error)
            if error <= min(self._limit, CLOSE_FOR_A_NUMBER):
                break
        return best

    @property
    def is_common(self) -> bool:
        return self.common.error <= self._limit

    @cached_property
    def match(self) -> probing.Match | None:
        """Under any convention that can be named, which takes longer to find."""
        if self.is_common:
            return self.common
        if self.operation.probing_order is None or not (self.is_plausible and self._limit):
            return None
        calls = self.calls
        if (
            self.answer.rank and "lams" in self.operation.labels
        ):  # one penalty tells as much as a grid
            calls = [
                (each.but(lams=each.lams[:1]), Reply(tuple(part[:1] for part in got.values)))
                for each, got in calls
            ]
        found = probing.identify(calls)
        # Among so many formulas, one may come near a guess's answer by chance.
        limit = min(self._limit, probing.CLOSE) if self.call.guesses else self._limit
        if not found or found.error > limit:
            return None
        return found if found.convention.standardize or not self.answer.scales else None

    @property
    def is_on_each_grid(self) -> bool:
        """It is one of the penalties offered, under a name that allows it to be a choice."""
        name = self.answer.leaf.name
        is_named = not name.isidentifier() or "penalty" in meaning(name) or "best" in name
        return (
            is_named
            and self.is_plausible
            and all(
                got and np.isclose(got[0], run.names["lams"]).any()
                for got, run in zip(self.values[:3], self.runs, strict=False)
            )
        )

    def gives_the_same(self, other: "Option") -> bool:
        ours, theirs = self.values[0], other.values[0]
        return len(ours) == len(theirs) and all(
            np.array_equal(np.ravel(one), np.ravel(each), equal_nan=True)
            for one, each in zip(ours, theirs, strict=True)
        )

    @property
    def _limit(self) -> float:
        if self.call.guesses and len(self.calls) < 2:
            return 0.0
        if self.answer.rank:
            return probing.LOOSE
        return CLOSE_FOR_A_NUMBER * self.operation.has_one_answer


def _follows(value: Array, flipped: Array, factor: float) -> bool:
    return (
        value.shape == flipped.shape and norm(flipped - factor * value) <= norm(factor * value) / 4
    )


def without_hiding(
    options: Sequence[Option], leaves: Sequence[Leaf], earlier: Sequence[Option]
) -> Iterator[Option]:
    """Leave out the readings that pass over something that claims to be part of the answer, in
    this call or in an `earlier` form of it."""
    predictions = [leaf for leaf in leaves if leaf.is_prediction]
    fits = [each for each in options if each.operation.may_return_intercept]
    as_returned = (each for each in fits if each.call.form.centres or not each.answer.means)
    claimed = [each.answer.second for each in as_returned if _claims_intercept(each, predictions)]
    named = [each for each in (*options, *earlier) if COEFFICIENTS.search(each.answer.leaf.name)]
    centred = [each for each in fits if _has_its_centre(each)]
    for option in options:
        answer, operation = option.answer, option.operation
        is_slopes_only = option in fits and not (answer.second or answer.intercept_at)
        if centred and is_slopes_only and "*" not in answer.transform:  # y's scale is not undone
            continue
        rivals = (each.answer.leaf.name for each in named if each.operation is operation)
        if "coef" in operation.results and any(
            _outranks(each, answer.leaf.name) for each in rivals
        ):
            continue
        if (
            option not in fits
            or option in centred
            or answer.intercept_at
            or answer.transform != "{}"  # scaled coefficients come with a centred intercept
            or answer.second in (claimed or [None])
            or (not claimed and _may_be_intercept(option))
        ):
            yield option


def _outranks(coefficients: str, other: str) -> bool:
    """What is named as the coefficients is what callers use, and a public name before another."""
    return not COEFFICIENTS.search(other) or other.startswith("_") > coefficients.startswith("_")


def _seconds(option: Option) -> list[float]:
    """The supposed intercept, for y and for y flipped."""
    count = len(option.operation.results)
    return [float(np.ravel(each[-1])[0]) for each in option.values[:2] if len(each) == count]


def _has_its_centre(option: Option) -> bool:
    """The means of X and of y come with the slopes, and together they make the intercept."""
    second, run = option.answer.second, option.runs[0]
    if second is None or option.answer.means in ("", MEANS):
        return False
    return bool(np.allclose(run.evaluate(second.source), posed(FIT, run.sample).y.mean(), 1e-5))


def _claims_intercept(option: Option, predictions: Sequence[Leaf]) -> bool:
    """A model that predicts may keep its intercept for centred columns, except as `intercept_`.
    One that comes with a scaler always does."""
    second = option.answer.second
    if second is None:
        return False
    if predictions:
        return second.name == "intercept_" and ".transform(" not in predictions[0].source
    if INTERCEPT.search(second.name):
        return (
            not re.match(r"(fit|use|add|has|with)_?", second.name)
            and len(set(_seconds(option)) - {1.0, FIRST.lam}) > 0
        )
    result = option.runs[0].names.get("result")
    is_loss = len(_seconds(option)) == 2 and min(_seconds(option)) > 0
    is_pair = isinstance(result, tuple | list) and len(result) == len(option.operation.results)
    is_formula = not second.name.isidentifier()
    return is_pair and not is_loss and (is_formula or not NOT_AN_INTERCEPT.search(second.name))


def _may_be_intercept(option: Option) -> bool:
    """An unclaimed number is the intercept only if that makes a ridge answer."""
    values = _seconds(option)
    is_odd = len(values) == 2 and values[0] * values[1] < 0
    if not is_odd or option.is_common:
        return is_odd
    plain = posed(option.operation, option.runs[0].sample)
    coef = option.values[0][0].reshape(-1, FIRST.p)[0]
    is_free = np.isclose(values[0], plain.y.mean() - plain.X.mean(axis=0) @ coef, 0.01)
    return bool(is_free and option.match)
