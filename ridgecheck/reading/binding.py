"""Proposing which parameter takes what."""

import re
from ast import literal_eval
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice, pairwise, product
from numbers import Real
from typing import Any

from ridgecheck.errors import UsageError
from ridgecheck.reading.calls import (
    DESIGN,
    MISNAMED,
    NEW_RESPONSE,
    NEW_ROWS,
    ON_A_DIAGONAL,
    ONE_FOR_EACH_COLUMN,
    ONE_IN_A_GRID,
    PENALTY,
    RESPONSE,
    UNNAMED,
    WEIGHTS,
    Binding,
    Value,
)
from ridgecheck.reading.fillers import (
    COLUMN_NUMBERS,
    MOMENTS,
    NEW_FRAME,
    OTHER_ROWS,
    ROW_NUMBERS,
    SIZES,
    Filler,
    derived,
    neutral,
    switched_off,
)
from ridgecheck.reading.names import MODIFIER, NOISE, OF_A_GRID, compact, is_unseen, meaning, stem
from ridgecheck.reading.sites import Site, Slot, is_grid
from ridgecheck.reading.wishes import asks_for_a_matrix, logarithm_asked_for

ROLES = DESIGN, RESPONSE, PENALTY
MOST_BINDINGS = 8
MOST_COMPLETIONS = 12


def bindings(sites: list[Site], given: Mapping[str, Any], device: str | None) -> list[Binding]:
    """From the most natural."""
    names = {slot.name for site in sites for slot in site.slots}
    if (unknown := given.keys() - names) and not any(site.takes_any_keyword for site in sites):
        raise UsageError(
            f"--with names {', '.join(sorted(unknown))}, but the parameters are "
            f"{', '.join(sorted(names))}."
        )
    found = [each for site in sites for each in _bindings(site, given, device)]
    found.sort(key=lambda each: each.cost)
    return (
        found[:MOST_BINDINGS] + [each for each in found[MOST_BINDINGS:] if each.site.is_update][:1]
    )


def _bindings(site: Site, given: Mapping[str, Any], device: str | None) -> Iterator[Binding]:
    extra = given.keys() - {slot.name for slot in site.slots}
    if extra and not site.takes_any_keyword:
        return
    owner = "constructor" if site.makes == "class" else "call"
    others = (Slot(name, owner, False, is_positional=False) for name in sorted(extra))  # type: ignore[arg-type]
    slots = (*site.slots, *others)
    site = site._replace(slots=slots)
    given_texts: dict[int, Value] = {
        at: _literal(slot.name, given) for at, slot in enumerate(slots) if slot.name in given
    }
    fixed = {
        at: value for at, slot in enumerate(slots) if (value := switched_off(slot, site))
    } | given_texts
    fillers = {at: _filler(slot, site, device) for at, slot in enumerate(slots) if at not in fixed}
    options = []
    is_held = {role: _holds(fillers.values(), role) for role in ROLES}
    for role in ROLES:
        costs: dict[int | None, float] = {
            at: cost for at in fillers if (cost := _cost(slots[at], role, site)) is not None
        }
        if is_held[role]:
            costs[None] = 0.5
        elif role == RESPONSE and sum(map(_could_be_data, slots)) <= 2 and 0 not in costs.values():
            costs[None] = MISNAMED  # the degrees of freedom need no y
        options.append(sorted(costs.items(), key=lambda pair: pair[1])[:4])
    for choice in product(*options):
        places = [at for at, _ in choice if at is not None]
        if len(set(places)) < len(places):
            continue
        roles = dict(zip((at for at, _ in choice), ROLES, strict=True))
        texts = [roles.get(at) or fixed.get(at) or fillers[at] for at in range(len(slots))]
        texts = [text or _twin(slot, slots, roles) for slot, text in zip(slots, texts, strict=True)]
        left = [each for each in texts if isinstance(each, Filler)]
        if any(
            at is None and is_held[role] > _holds(left, role)
            for (at, _), role in zip(choice, ROLES, strict=True)
        ):
            continue
        # Beside a table of all the data, `features` and `target` name its columns.
        twice = any(each.is_guess and each.holds_design for each in left) * (len(places) - 1)
        # Where names do not tell, the documented order is the natural one.
        disorder = sum(first > second for first, second in pairwise(places))
        yield Binding(
            site,
            tuple((slot, text) for slot, text in zip(slots, texts, strict=True) if text),
            tuple(
                slot.name
                for slot, text in zip(slots, texts, strict=True)
                if slot.is_required and not text
            ),
            site.cost
            + twice
            + sum(cost for _, cost in choice)
            + disorder / 10
            + sum(places) / 1000,
            next(cost for _, cost in reversed(choice)),
            any(cost == MISNAMED for at, cost in choice if at is not None),
        )


def _twin(slot: Slot, slots: Sequence[Slot], roles: Mapping[int | None, str]) -> Value:
    """`z_test` takes for the new rows what `z_train` takes for the others."""
    if not (slot.is_required and is_unseen(slot.name)):
        return ""
    if meaning(stem(slot.name)) == "weights":
        return Filler("np.ones(len(X_new))", "vector")
    twins = (at for at, each in enumerate(slots) if stem(each.name) == stem(slot.name))
    role = next((roles[at] for at in twins if at in roles), "")
    return {DESIGN: NEW_ROWS, RESPONSE: NEW_RESPONSE}.get(role, "")


def _could_be_data(slot: Slot) -> bool:
    return slot.is_required and meaning(slot.name) != "X_new" and not NOISE.match(slot.name)


def _holds(values: Iterable[Value], role: str) -> bool:
    """Whether one of them brings that input, so that it needs no parameter of its own."""
    return any(
        {DESIGN: each.holds_design, RESPONSE: each.holds_response}.get(role)
        for each in values
        if isinstance(each, Filler)
    )


def _cost(slot: Slot, role: str, site: Site) -> float | None:
    """None if the parameter must never take the role."""
    suggested = meaning(slot.name)
    is_array = re.search("[aA]rray|Tensor", slot.annotation)  # ArrayLike takes text too
    is_text = isinstance(slot.default, str | bool) or (
        re.search(r"\b(str|Path|bool)\b", slot.annotation) and not is_array
    )
    is_used_as_one = slot.name in site.uses.shifts or (suggested and is_grid(slot.default))
    if role == PENALTY and is_used_as_one and suggested in ("", "setting"):
        return None if is_text else UNNAMED - 0.5
    is_a_sum = role == RESPONSE and derived(slot, site) == MOMENTS
    if suggested in ("file", "setting") or is_text or is_a_sum:
        return None
    wanted = {DESIGN: {"X": 0.0, "batches": 0.0, "K": 0.5}, RESPONSE: {"y": 0.0}}.get(
        role, {"penalty": 0.0, "perhaps penalty": 1.0 + ("alpha" not in slot.name) / 2}
    )
    if suggested in wanted:
        # Beside `alpha`, such a parameter shapes the penalty or names its kind.
        is_unset = not slot.is_required and slot.default is None
        is_modifier = suggested == "penalty" and (
            MODIFIER.search(compact(slot.name)) or (is_unset and re.search("pen|reg", slot.name))
        )
        return wanted[suggested] + (not slot.is_required) / 5 + 1.2 * bool(is_modifier)
    if slot.is_required:
        return MISNAMED if suggested else UNNAMED
    is_numeric = isinstance(slot.default, Real) or is_grid(slot.default)
    return UNNAMED + 1 if role == PENALTY and not suggested and is_numeric else None


def _filler(slot: Slot, site: Site, device: str | None) -> Value:
    """A value that can name no file and cannot change the answer; "" if there is none."""
    is_elsewhere = "cuda" in str(slot.default)  # than the input
    if compact(slot.name) in ("device", "dev") and (device or slot.is_required or is_elsewhere):
        return repr(device or "cpu")
    if not slot.is_required:
        return ""
    is_framed = any(getattr(derived(each, site), "kind", "") == "frame" for each in site.slots)
    if is_framed and NEW_FRAME in neutral(slot, site):
        return NEW_FRAME
    roles = {"X_new": NEW_ROWS, "K_new": NEW_ROWS, "y_new": NEW_RESPONSE, "weights": WEIGHTS}
    return roles.get(meaning(slot.name)) or derived(slot, site) or ""


def completions(binding: Binding) -> list[Binding]:
    """With a neutral value for each parameter that is missing, if all have one."""
    given = [slot[:2] for slot, _ in binding.values]
    missing = [slot for slot in binding.site.slots if slot.is_required and slot[:2] not in given]
    if missing and binding.misnames:
        return []
    choices = product(*(_offers(slot, binding) for slot in missing))
    return [
        binding.giving(list(zip(missing, choice, strict=True)))._replace(missing=())
        for choice in islice(choices, MOST_COMPLETIONS)
    ]


def _offers(slot: Slot, binding: Binding) -> tuple[Value, ...]:
    sizes = SIZES * (slot.name in binding.site.uses.sizes and not meaning(slot.name))
    return *(neutral(slot, binding.site) or _as_data(slot, binding)), *sizes


def beyond_guessing(binding: Binding) -> list[str]:
    """Of the parameters that are missing, those that have no neutral value, or else all."""
    slots = [slot for slot in binding.site.slots if slot.name in binding.missing]
    others = [slot.name for slot in slots if not neutral(slot, binding.site)]
    return list(dict.fromkeys(others or binding.missing))


def _as_data(slot: Slot, binding: Binding) -> tuple[Value, ...]:
    """A model may take the data twice. Under a name that says nothing, an operand may be weights
    or new rows, and an index may be that of every row or column. Trial calls can confirm it."""
    if again := [role for other, role in binding.values if other.name == slot.name]:
        return (again[0],)
    if slot.name in binding.site.uses.indices and not meaning(slot.name):
        return ROW_NUMBERS, COLUMN_NUMBERS
    is_open = slot.name in binding.site.uses.operands and meaning(slot.name) in ("", "X", "y")
    roles = (OTHER_ROWS,) if binding.slot(WEIGHTS) else (WEIGHTS, OTHER_ROWS)
    return roles * is_open


def _literal(name: str, given: Mapping[str, Any]) -> str:
    """Only a plain literal is written out; any other value is looked up when the call is made."""
    with suppress(ValueError, SyntaxError, TypeError):
        if type(parsed := literal_eval(repr(given[name]))) is type(given[name]):
            return repr(parsed)
    return f"given[{name!r}]"


def penalties(binding: Binding, wanted: str | None, named: list[str]) -> list[Value]:
    """What the penalty's parameter may take, from the most natural. `named` are what stands in a
    penalty's place in the operations that the function is named after."""
    slot = binding.slot(PENALTY)
    assert slot
    grids: list[Value] = [ONE_IN_A_GRID, "lams"] if binding.site.makes else ["lams", ONE_IN_A_GRID]
    if wanted:
        return [wanted, *[ONE_IN_A_GRID] * (wanted == "lam")]
    if slot.name in ("Gamma", "L"):
        return ["Gamma", "lam"] if slot.name == "Gamma" else ["lam", "Gamma"]
    takes_grid = OF_A_GRID.search(compact(slot.name)) or hasattr(slot.default, "__len__")
    others = (
        ["share"]
        if re.match("share|frac", slot.name)
        else named * (meaning(slot.name) != "penalty")
    )
    usual: list[Value] = [*grids, "lam"] if takes_grid else ["lam", *grids]
    if asks_for_a_matrix(slot.name, binding.site.text):
        usual.insert(0, ON_A_DIAGONAL)
    if logarithm := logarithm_asked_for(slot.name, binding.site.text):
        usual.insert(0, Filler(f"np.{logarithm}(lam)"))
    return [*others, *usual, ONE_FOR_EACH_COLUMN]
