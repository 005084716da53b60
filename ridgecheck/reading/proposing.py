"""The calls that a binding allows, from the most natural."""

import re
from collections.abc import Iterator
from itertools import product
from typing import TYPE_CHECKING

from ridgecheck.operations import Operation
from ridgecheck.reading.binding import completions, penalties
from ridgecheck.reading.calls import (
    DESIGN,
    NEW_ROWS,
    PENALTY,
    RESPONSE,
    WEIGHT_MATRIX,
    WEIGHTS,
    Binding,
    Call,
    Value,
)
from ridgecheck.reading.fillers import (
    COLUMNS,
    EQUAL_SHARES,
    FACTORS,
    FOLD_COUNT,
    FOLDS,
    GRAM,
    MOMENTS,
    ONE_ROW_TO_A_FOLD,
    OTHER_FOLDS,
    ROWS,
)
from ridgecheck.reading.forms import SPREADS, Container, Form, containers, shapes
from ridgecheck.reading.names import compact, meaning
from ridgecheck.reading.sites import BESIDE_A_FIT
from ridgecheck.reading.wishes import asks_for_centring, places_asked_for

if TYPE_CHECKING:
    from ridgecheck.candidates.loading import Target

PLACES = ("first", "last")
VARIANTS: dict[Value, tuple[Value, ...]] = {
    WEIGHTS: (WEIGHT_MATRIX, EQUAL_SHARES, FACTORS[0]),
    FOLDS: OTHER_FOLDS,
    ROWS: (COLUMNS,),
}


def proposed(
    binding: Binding, target: "Target", wanted: Operation | None, named: list[str]
) -> Iterator[Call]:
    """`named` are as for `penalties`."""
    completed = completions(binding)
    if not completed or binding.site.cost >= BESIDE_A_FIT:
        return
    offered = penalties(binding, wanted.labels[2] if wanted else None, named)
    designs = _designs(binding, wanted)
    if binding.missing:  # so that the calls do not multiply
        designs, offered = designs[:1], offered[:3]
    for design, holds, penalty in product(designs, (False, True), offered):
        for form, each in product(_forms(binding, target), completed):
            if not holds or (penalty != "lam" and form.container != Container()):
                call = Call(each, form._replace(holds_penalty=holds), penalty, design)
                yield from (one for one in _variants(call) if not one.lacks_columns)


def prepared(call: Call, error: str, has_intercept: bool) -> Iterator[Call]:
    """The same call, on columns that the caller has prepared. `error` is what it raised."""
    form, design = call.form, call.binding.slot(DESIGN)
    is_sure = all(re.match("has|include", name) for name in call.guesses)
    if not is_sure or form.ones or form.centres or form.as_kernel or call.design == "K":
        return
    # Unless it says so, it may as well have forgotten to centre them.
    is_asked = design and asks_for_centring(design.name, call.binding.site.text)
    if is_asked and call.design == "X" and not call.takes_weights:
        for spreads in ("", *SPREADS):
            yield call._replace(form=form._replace(centres=True, spreads=spreads))
    if not has_intercept and (not error or re.search("ones|intercept|bias", error)):
        places = places_asked_for(call.binding.site.text)
        yield from (call._replace(form=form._replace(ones=each)) for each in places)


def with_single_rows(call: Call) -> Iterator[Call]:
    """What comes of its own folds can be judged only where those are single rows."""
    for slot in call.binding.site.slots:
        is_count = re.fullmatch(f"{FOLD_COUNT}|folds|k", compact(slot.name))
        if is_count and type(slot.default) is int and slot is not call.binding.slot(PENALTY):
            yield call.giving([(slot, ONE_ROW_TO_A_FOLD)])


def place_of_ones(target: "Target") -> str:
    place = target.overrides.get("intercept")
    return place if place in PLACES else ""


def _takes_kernel(binding: Binding) -> bool:
    slot = binding.slot(DESIGN)
    return bool(slot and meaning(slot.name) == "K")


def _designs(binding: Binding, wanted: Operation | None) -> list[str]:
    slot = binding.slot(DESIGN)
    if wanted:
        first = next(iter(wanted.parameters))
        return ["K", "X"] if first == "X" and _takes_kernel(binding) else [first]
    if binding.site.is_update or (slot and meaning(slot.name) == "batches"):
        return ["batches"]
    return ["K", "X"] if _takes_kernel(binding) else ["X", *"K" * bool(slot)]


def _forms(binding: Binding, target: "Target") -> list[Form]:
    copies = any(
        each.default is (not each.name.startswith("copy"))
        for each in binding.site.slots
        if re.fullmatch(r"copy(_X)?|overwrite\w*", each.name)
    )
    # Found anew, since a call may have imported a library.
    kinds, slot = containers(target.device, target.overrides.get("precision")), binding.slot(DESIGN)
    kinds.sort(key=lambda kind: not (slot and re.search(kind.annotated, slot.annotation)))
    ones = place_of_ones(target)
    return [form._replace(ones=ones) for kind in kinds for form in shapes(kind, copies)]


def _variants(call: Call) -> Iterator[Call]:
    if call.design == "K" and _takes_kernel(call.binding):
        yield from [call] * (not call.binding.slot(NEW_ROWS))
        # Any result but the dual coefficients is judged under the linear kernel.
        call = call._replace(design="X", form=call.form._replace(as_kernel=True))
    yield call
    if call.binding.site.is_update:
        yield call._replace(by_rows=True)
    if call.penalty in ("lam", "lams"):
        yield from with_single_rows(call)
    for slot, value in call.binding.values:
        yield from (call.giving([(slot, other)]) for other in VARIANTS.get(value, ()))
    design, response = map(call.binding.slot, (DESIGN, RESPONSE))
    if design and response and call.design == "X" and re.fullmatch("[aAGCS]|cov\\w*", design.name):
        sums = (design, GRAM._replace(is_guess=True)), (response, MOMENTS._replace(is_guess=True))
        yield call.giving(sums)
