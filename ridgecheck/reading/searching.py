"""Trying calls, from the most natural, until one gives a ridge answer."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from inspect import getdoc, signature
from itertools import chain
from keyword import iskeyword
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.reading.answers import Answer, answers, in_own_units
from ridgecheck.reading.binding import bindings
from ridgecheck.reading.calls import (
    DESIGN,
    NEW_RESPONSE,
    NEW_ROWS,
    ONE_FOR_EACH_COLUMN,
    PENALTY,
    RESPONSE,
    UNNAMED,
    Binding,
    Call,
)
from ridgecheck.reading.fillers import ONE_ROW_TO_A_FOLD
from ridgecheck.reading.forms import SPREADS
from ridgecheck.reading.holders import opened
from ridgecheck.reading.leaves import Leaf, Walker
from ridgecheck.reading.names import (
    COEFFICIENTS,
    FACTORISING,
    HELD_OUT,
    ITERATING,
    ITERATION,
    SCALING,
    SCORE,
    compact,
    words,
)
from ridgecheck.reading.options import Option, exact_result, without_hiding
from ridgecheck.reading.promises import counts_rows
from ridgecheck.reading.proposing import place_of_ones, prepared, proposed
from ridgecheck.reading.sites import is_model, returned_names, sites, source_text
from ridgecheck.reading.trials import EXAMPLES, FIRST, GRID, TELLING_CHOICES, Example, Run, posed

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target

# Once a call has given something like an answer, so many more that return are looked at.
FURTHER_CALLS = 8
MOST_RETURNING, MOST_CALLS = 24, 4000
TAKEN = re.compile(
    r"X|K|y|lams?|X_new|folds|[Gg]amma|share|ends|batches|datasets|pair|np|copy|types|scipy|unittest|ridgecheck|model|result|theta|given|each|row|part"
)


@dataclass
class Attempt:
    """One call. Only `eligible` readings may be chosen, and only `judgeable` ones if wrong."""

    call: Call
    error: str = ""
    leaves: list[Leaf] = field(default_factory=list)
    options: list[Option] = field(default_factory=list)
    eligible: list[Option] = field(default_factory=list)
    judgeable: list[Option] = field(default_factory=list)

    @property
    def has_a_usual_result(self) -> bool:
        return any(each.operation.is_usual for each in self.eligible)

    @property
    def is_promising(self) -> bool:
        is_guess = self.call.binding.cost > 3 * UNNAMED + 0.05  # no name, and not the usual order
        return not is_guess and any(each.is_plausible for each in self.judgeable)


class Search:
    def __init__(self, subject: Any, target: "Target") -> None:
        self.subject, self.target, self.is_model = subject, target, is_model(subject)
        ways_in = [each for site in sites(subject) for each in (site, *opened(site, subject))]
        self.bindings = bindings(ways_in, target.given, target.device)
        name = str(getattr(getattr(subject, "func", subject), "__name__", "estimator"))
        is_free = name.isidentifier() and not (iskeyword(name) or TAKEN.fullmatch(name))
        is_free &= name not in OPERATIONS and not any(
            name in each.results for each in OPERATIONS.values()
        )
        self.name, self.variable = name, name if is_free else "solver"
        # A model is asked for all that it has.
        self.wanted = None if self.is_model else target.operation
        self.attempts: list[Attempt] = []

    @cached_property
    def source(self) -> str:
        return source_text(self.subject)

    @cached_property
    def usual_call(self) -> Call | None:
        """With the documented arguments in their order, if that is the most natural call."""
        labels = (self.wanted or FIT).labels
        is_packed = self.wanted and self.wanted.packing
        if (
            self.is_model
            or self.target.given
            or self.target.device
            or place_of_ones(self.target)
            or is_packed
        ):
            return None
        with suppress(ValueError):  # compiled code need not tell
            try:
                signature(self.subject).bind(*labels)
            except TypeError:
                return None
        (site,) = sites(self.subject)
        roles = (
            DESIGN,
            RESPONSE,
            PENALTY,
            *(NEW_ROWS if each == "X_new" else each for each in labels[3:]),
        )
        values = tuple(
            zip((slot._replace(is_nameless=True) for slot in site.slots), roles, strict=False)
        )
        call = Call(Binding(site, values, (), 0.0), penalty=labels[2], design=labels[0])
        best = next(self._calls(self.bindings[:1]), None)
        return (
            call if _is_labelled(call, labels) or (best and best.essence == call.essence) else None
        )

    @property
    def is_documented(self) -> bool:
        """Its parameters have the documented names."""
        return bool(self.usual_call and _is_labelled(self.usual_call, (self.wanted or FIT).labels))

    @property
    def may_iterate(self) -> bool:
        """It has a parameter such as a tolerance, or shows that it iterates."""
        slots = [slot for binding in self.bindings[:1] for slot in binding.site.slots]
        return self.only_iterates or any(ITERATION.search(compact(slot.name)) for slot in slots)

    @property
    def only_iterates(self) -> bool:
        return bool(ITERATING.search(self.source)) and not FACTORISING.search(self.source)

    @cached_property
    def squeezes(self) -> bool:
        """Outside the documented form, a lone coefficient may come as a number."""
        return "squeeze" in self.source and not self.is_documented

    def run(self, call: Call, sample: Example, **changes: Any) -> Run:
        names = {self.variable: self.subject, "given": self.target.given}
        return Run(call, names, self.variable, sample, **changes)

    def __iter__(self) -> Iterator[Attempt]:
        """After a promising call, only its form is varied: another method, parameter or kind of
        penalty that happened to be right would hide a fault in this one."""
        tried: set[object] = set()
        promising, anchor, further = False, None, MOST_RETURNING
        reached: set[object] = set()
        for first in chain(filter(None, [self.usual_call]), self._calls(self.bindings)):
            # However many calls have returned nonsense, each order of the data gets one.
            order = tuple(slot.name for slot in map(first.binding.slot, (DESIGN, RESPONSE)) if slot)
            if further < 0 and order in reached:
                continue
            reached.add(order)
            queue = [first]
            for call in queue:
                if anchor not in (None, call.essence) or (promising and call.guesses):
                    continue
                # Other types hold the same numbers, but np.matrix gives * another meaning.
                alike = (
                    call.essence,
                    call.by_rows,
                    tuple(call.binding.fillers),
                    call.form[1:],
                    "matrix" in call.form.container.matrix,
                )
                text = "".join(call.lines(""))
                if {text, alike} & tried:
                    continue
                self.attempts.append(attempt := self.attempt(call))
                tried |= {text} if attempt.error else {text, alike}
                yield attempt
                if attempt.is_promising:
                    promising, further = True, min(further, FURTHER_CALLS)
                if promising or (call.guesses and call.is_natural and attempt.has_a_usual_result):
                    anchor = call.essence
                if (further := further - (not attempt.error)) < 0 and anchor:
                    return
                if len(self.attempts) >= MOST_CALLS:
                    return
                has_intercept = any(each.answer.second for each in attempt.eligible)
                queue += prepared(call, attempt.error, has_intercept)

    def _calls(self, among: list[Binding]) -> Iterator[Call]:
        named = [
            each.labels[2]
            for each in OPERATIONS.values()
            if not each.penalty and self._is_named(each)
        ]
        for binding in among:
            yield from proposed(binding, self.target, self.wanted, named)

    def attempt(self, call: Call, samples: Sequence[Example] = EXAMPLES) -> Attempt:
        first = self.run(call, samples[0])
        if first.error:
            return Attempt(call, first.error)
        runs = [first, *(self.run(call, each) for each in samples[1:])]
        leaves = self.leaves(call, first)
        found = [
            Option(call, answer, runs)
            for operation in self._operations(call)
            for answer in self._answers(operation, call, leaves)
        ]
        if any(each.operation.is_choice and each.is_common for each in found):
            more = [*runs, *(self.run(call, each) for each in TELLING_CHOICES if each.n > 9)]
            found = [replace(one, runs=more) if one.operation.is_choice else one for one in found]
        if call.supposes_weights:
            found = [each for each in found if counts_rows(each, self.run)]
        options = sorted(
            without_hiding([each for each in found if each.values[0]], leaves, self._promised),
            key=lambda each: (list(OPERATIONS).index(each.operation.name), each.answer.cost),
        )
        return self._ranked(Attempt(call, "", leaves, options))

    @property
    def _promised(self) -> list[Option]:
        """The most natural reading of each call so far that gave something like an answer."""
        return [each.judgeable[0] for each in self.attempts if each.is_promising]

    def leaves(self, call: Call, run: Run) -> list[Leaf]:
        walker = Walker(run.evaluate, call.form, len(GRID))
        leaves = list(walker.leaves("model")) if call.binding.site.makes else []
        # The data that a model keeps are not its answer.
        leaves = [each for each in leaves if not _is_the_response(each, run)]
        if call.is_repeated:
            leaves += _from_predictions(leaves, run)
        if run.names.get("result") is not run.names.get("model"):
            names = [] if self.is_model else returned_names(self.subject)
            leaves += walker.leaves("result", names=names)
        return leaves

    def _operations(self, call: Call) -> Iterator[Operation]:
        for operation in OPERATIONS.values():
            is_wanted = self.wanted in (None, operation, operation.summarises)
            is_wanted &= bool(self.wanted) or not operation.is_companion
            if is_wanted and call.labels == operation.parameters.keys() - {"y", "X_new"}:
                yield operation

    def _answers(self, operation: Operation, call: Call, leaves: list[Leaf]) -> Iterator[Answer]:
        rescales = not self.is_documented or not (self.wanted or self._is_named(operation))
        # In the documented form, coefficients that were not scaled back are a fault.
        spreads = SPREADS if SCALING.search(self.source) and not self.is_documented else ()
        others = operation.other_shapes(posed(operation, FIRST))
        for shape in (exact_result(operation).shape, *others):
            for answer in answers(operation, shape, call, leaves, rescales, FIRST.n):
                yield answer._replace(is_exact_shape=False) if self.squeezes else answer
                if operation is FIT:
                    yield from in_own_units(answer, call, leaves, spreads)

    def _is_named(self, operation: Operation) -> bool:
        if self.wanted or self.is_model or not operation.known_as:
            return bool(self.wanted)
        summary = (getdoc(self.subject) or "").partition("\n\n")[0]
        texts = self.name, summary, self.source * operation.is_choice  # as it names its score
        return any(re.search(operation.known_as, words(text)) for text in texts)

    def _ranked(self, attempt: Attempt) -> Attempt:
        """The name decides what it computes, then the shape. Any other operation has to be right
        to be believed, since there are too many vectors and numbers that it might be instead."""
        # A form that garbles a part that says what it is does not leave just the fit.
        is_more = any(
            each.operation.known_as
            and re.search(each.operation.known_as, words(each.answer.leaf.name))
            for each in self._promised
        )
        options = [
            each
            for each in attempt.options
            if not (self._has_another_criterion(each) or _fits_by_chance(each))
            if not (is_more and each.operation.is_usual)
        ]
        named = [each for each in options if self._is_named(each.operation)]
        usual = [each for each in options if each.operation.is_usual]
        is_likeliest = attempt.call is self.usual_call or (
            attempt.call.binding.penalty_cost == self.bindings[0].penalty_cost
        )
        if not (is_likeliest and (self.wanted or attempt.call.is_natural)):
            named, usual = [], []
        if not (self.wanted or attempt.call.takes_response):
            named, usual = [each for each in named if not each.operation.needs_response], []
        if any(each.is_plausible for each in usual):  # `bayesian_ridge` may return its mean too
            named = [each for each in named if self.wanted or _may_be_meant(each, usual)]
        is_sure = not attempt.call.guesses
        for group in (named, usual):
            if plausible := [each for each in group if each.is_plausible]:
                attempt.eligible, attempt.judgeable = plausible, plausible * is_sure
                return attempt
        is_declared_fit = self.is_documented and self.name == FIT.name
        # A fit that leaves out X' is the dual solution for the transpose of X.
        is_open = not (is_declared_fit or attempt.call.form.in_columns)
        if attempt.call.binding.slot(NEW_RESPONSE):  # its numbers are scores on the new rows
            options = [each for each in options if each.answer.rank]
        attempt.eligible = [
            each
            for each in options
            if each.is_plausible and (is_open or (each.operation.is_usual and not is_declared_fit))
        ]
        shaped = [each for each in named + usual if each.answer.rank or self.wanted]
        # With a penalty for each column, a score for each penalty has the shape of a fit.
        attempt.judgeable = shaped * (is_sure and attempt.call.penalty != ONE_FOR_EACH_COLUMN)
        return attempt

    def _has_another_criterion(self, option: Option) -> bool:
        is_other = bool(HELD_OUT.search(self.source)) and not self._is_named(option.operation)
        is_other &= ONE_ROW_TO_A_FOLD not in option.call.binding.fillers
        return option.operation.is_choice and is_other


def _from_predictions(leaves: list[Leaf], run: Run) -> list[Leaf]:
    """Without an intercept, each coefficient is the prediction for a row of the identity."""
    p, found = run.sample.p, []
    for leaf in leaves:
        with suppress(Exception):
            origin = leaf.source.replace("X_new", "(0 * X_new)")
            if leaf.is_prediction and not np.any(run.evaluate(origin)):
                source = leaf.source.replace("X_new", "np.eye(X.shape[1])")
                found.append(Leaf(source, leaf.name, (p, *leaf.shape[1:]), leaf.cost + 1))
    return found


def _is_the_response(leaf: Leaf, run: Run) -> bool:
    y = run.names["y"]
    return prod(leaf.shape) == y.size and np.allclose(np.ravel(run.evaluate(leaf.source)), y)


def _fits_by_chance(option: Option) -> bool:
    """An array under another name, such as one of scores, keeps its length for other data."""
    first, _, other, *_ = option.values
    name = option.answer.leaf.name
    is_fit = "coef" in option.operation.results and name and not COEFFICIENTS.search(name)
    return bool(is_fit and other and first[0].shape == other[0].shape)


def _may_be_meant(option: Option, fits: Sequence[Option]) -> bool:
    """Beside a fit, its intercept is not a score, and nor is a number under another name."""
    name = option.answer.leaf.name
    is_other = name.isidentifier() and not (option.answer.rank or SCORE.search(name))
    is_other |= any(each.answer.second == option.answer.leaf for each in fits)
    return option.operation.needs_response and (
        not is_other or option.operation.is_choice or option.is_common
    )


def _is_labelled(call: Call, labels: tuple[str, ...]) -> bool:
    return tuple(slot.name for slot, _ in call.binding.values) == labels
