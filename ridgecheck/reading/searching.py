"""Trying calls, from the most natural, until one gives a ridge answer."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from inspect import getdoc, signature
from itertools import chain
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from ridgecheck.operations import FIT, OPERATIONS, Operation
from ridgecheck.reading.answers import Answer, answers
from ridgecheck.reading.calls import (
    DESIGN,
    NEW_ROWS,
    PENALTY,
    RESPONSE,
    UNNAMED,
    WEIGHT_MATRIX,
    WEIGHTS,
    Binding,
    Call,
    bindings,
    penalties,
)
from ridgecheck.reading.forms import containers, shapes
from ridgecheck.reading.leaves import Leaf, Walker
from ridgecheck.reading.names import meaning, words
from ridgecheck.reading.options import Option, exact_result, without_hiding
from ridgecheck.reading.sites import is_model, returned_names, sites, source_text
from ridgecheck.reading.trials import FIRST, FLIPPED, GRID, SECOND, Example, Run, posed

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target

PLACES = ("first", "last")
# Once a call has given something like an answer, so many more that return are looked at.
FURTHER_CALLS = 8
MOST_RETURNING = 24
TAKEN = re.compile(
    r"X|K|y|lams?|X_new|folds|[Gg]amma|share|ends|batches|datasets|pair|np|copy|model|result|theta|given|each|row|part"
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
    def is_promising(self) -> bool:
        is_guess = self.call.binding.cost > 3 * UNNAMED + 0.05  # no name, and not the usual order
        return not is_guess and any(each.is_plausible for each in self.judgeable)


class Search:
    def __init__(self, subject: Any, target: "Target") -> None:
        self.subject, self.target, self.is_model = subject, target, is_model(subject)
        self.bindings = bindings(sites(subject), target.given, target.device)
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
        if self.is_model or self.target.given or self.target.device or self._ones or is_packed:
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
        best = next((each for each in self._calls() if each.binding is self.bindings[0]), None)
        return (
            call
            if _is_labelled(call, labels) or (best and _essence(best) == _essence(call))
            else None
        )

    @property
    def is_documented(self) -> bool:
        """Its parameters have the documented names."""
        return bool(self.usual_call and _is_labelled(self.usual_call, (self.wanted or FIT).labels))

    @property
    def _ones(self) -> str:
        place = self.target.overrides.get("intercept")
        return place if place in PLACES else ""

    def run(self, call: Call, sample: Example, **changes: Any) -> Run:
        names = {self.variable: self.subject, "given": self.target.given}
        return Run(call, names, self.variable, sample, **changes)

    def __iter__(self) -> Iterator[Attempt]:
        """After a promising call, only its form is varied: another method, parameter or kind of
        penalty that happened to be right would hide a fault in this one."""
        tried: set[object] = set()
        promising, further = None, MOST_RETURNING
        for proposed in chain(filter(None, [self.usual_call]), self._calls()):
            queue = [proposed]
            for call in queue:
                # Other types hold the same numbers, but np.matrix gives * another meaning.
                alike = (
                    _essence(call),
                    call.by_rows,
                    call.form[1:],
                    "matrix" in call.form.container.matrix,
                )
                text = "".join(call.lines(""))
                if {text, alike} & tried or promising not in (None, _essence(call)):
                    continue
                self.attempts.append(attempt := self.attempt(call))
                tried |= {text} if attempt.error else {text, alike}
                yield attempt
                if attempt.is_promising:
                    promising, further = _essence(call), min(further, FURTHER_CALLS)
                if (further := further - (not attempt.error)) < 0:
                    return
                wants_ones = not attempt.error or re.search("ones|intercept|bias", attempt.error)
                if wants_ones and not call.form.ones and call.design != "K":
                    queue += [call._replace(form=call.form._replace(ones=each)) for each in PLACES]

    def _calls(self) -> Iterator[Call]:
        for binding in self.bindings:
            if binding.missing:
                continue
            site, slot = binding.site, binding.slot(DESIGN)
            copies = any(
                each.default is (not each.name.startswith("copy"))
                for each in site.slots
                if re.fullmatch(r"copy(_X)?|overwrite\w*", each.name)
            )
            designs = ["K", "X"] if slot and meaning(slot.name) == "K" else ["X", *"K" * bool(slot)]
            if site.is_update or (slot and meaning(slot.name) == "batches"):
                designs = ["batches"]
            if site.is_update and site.cost:
                continue
            named = [
                each.labels[2]
                for each in OPERATIONS.values()
                if not each.penalty and self._is_named(each)
            ]
            for design in list(self.wanted.parameters)[:1] if self.wanted else designs:
                for penalty in penalties(
                    binding, self.wanted.labels[2] if self.wanted else None, named
                ):
                    # Found anew, since a call may have imported a library.
                    kinds = containers(self.target.device, self.target.overrides.get("precision"))
                    annotation = slot.annotation if slot else ""
                    kinds.sort(key=lambda kind: not re.search(kind.annotated, annotation))
                    for form in (form for kind in kinds for form in shapes(kind, copies)):
                        call = Call(binding, form._replace(ones=self._ones), penalty, design)
                        yield call
                        if site.is_update:
                            yield call._replace(by_rows=True)
                        if weights := binding.slot(WEIGHTS):
                            yield call.giving([(weights, WEIGHT_MATRIX)])

    def attempt(self, call: Call) -> Attempt:
        first = self.run(call, FIRST)
        if first.error:
            return Attempt(call, first.error)
        runs = [first, self.run(call, FLIPPED), self.run(call, SECOND)]
        walker = Walker(first.evaluate, call.form, len(GRID))
        leaves = list(walker.leaves("model")) if call.binding.site.makes else []
        if first.names.get("result") is not first.names.get("model"):
            names = [] if self.is_model else returned_names(self.subject)
            leaves += walker.leaves("result", names=names)
        found = [
            Option(call, answer, runs)
            for operation in self._operations(call)
            for answer in self._answers(operation, call, leaves)
        ]
        options = sorted(
            without_hiding([each for each in found if each.values[0]], leaves),
            key=lambda each: (list(OPERATIONS).index(each.operation.name), each.answer.cost),
        )
        return self._ranked(Attempt(call, "", leaves, options))

    def _operations(self, call: Call) -> Iterator[Operation]:
        for operation in OPERATIONS.values():
            is_wanted = self.wanted in (None, operation, operation.summarises)
            if is_wanted and call.labels == operation.parameters.keys() - {"y", "X_new"}:
                yield operation

    def _answers(self, operation: Operation, call: Call, leaves: list[Leaf]) -> Iterator[Answer]:
        rescales = not self.is_documented or not (self.wanted or self._is_named(operation))
        others = operation.forms.other_shapes(posed(operation, FIRST)) if operation.forms else []
        for shape in (exact_result(operation).shape, *others):
            yield from answers(operation, shape, call, leaves, rescales)

    def _is_named(self, operation: Operation) -> bool:
        if self.wanted or self.is_model or not operation.known_as:
            return bool(self.wanted)
        summary = (getdoc(self.subject) or "").partition("\n\n")[0]
        return any(re.search(operation.known_as, words(text)) for text in (self.name, summary))

    def _ranked(self, attempt: Attempt) -> Attempt:
        """The name decides what it computes, then the shape. Any other operation has to be right
        to be believed, since there are too many vectors and numbers that it might be instead."""
        options = [each for each in attempt.options if not self._has_another_criterion(each)]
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
            named = [each for each in named if each.operation.needs_response or self.wanted]
        for group in (named, usual):
            if plausible := [each for each in group if each.is_plausible]:
                attempt.eligible = attempt.judgeable = plausible
                return attempt
        is_declared_fit = self.is_documented and self.name == FIT.name
        attempt.eligible = [each for each in options if each.is_plausible and not is_declared_fit]
        attempt.judgeable = [each for each in named + usual if each.answer.rank or self.wanted]
        return attempt

    def _has_another_criterion(self, option: Option) -> bool:
        is_other = "fold" in self.source.lower() and not self._is_named(option.operation)
        return option.operation.is_choice and is_other


def _is_labelled(call: Call, labels: tuple[str, ...]) -> bool:
    return tuple(slot.name for slot, _ in call.binding.values) == labels


def _essence(call: Call) -> object:
    """All but its form."""
    roles = tuple(
        (slot.name, text.replace(WEIGHT_MATRIX, WEIGHTS)) for slot, text in call.binding.values
    )
    return roles, call.binding.site.method, call.penalty, call.design
