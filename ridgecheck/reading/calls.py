"""Proposing which parameter takes what, and writing such a call as Python."""

import re
from ast import literal_eval
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise, product
from keyword import iskeyword
from numbers import Real
from typing import Any, NamedTuple

from ridgecheck.errors import UsageError
from ridgecheck.reading.forms import Form
from ridgecheck.reading.names import GRID, compact, meaning
from ridgecheck.reading.sites import Site, Slot

# A value is one of these roles, whose text depends on the form, or else source text.
DESIGN, RESPONSE, PENALTY, NEW_ROWS, NEW_RESPONSE = "<X>", "<y>", "<lam>", "<X_new>", "<y_new>"
WEIGHTS, WEIGHT_MATRIX = "<w>", "<W>"
ONE_IN_A_GRID = "np.atleast_1d(lam)"
ONE_FOR_EACH_COLUMN = "np.full(X.shape[1], lam)"
MOST_BINDINGS = 8
UNNAMED, MISNAMED = 3.0, 6.0  # the cost of a role that a name does not suggest, or speaks against

_SVD = "np.linalg.svd(X, full_matrices=False)"
# Required parameters whose values follow from the data.
_DERIVED = (
    (r"^(xtx|xxt?|ata|gram)$", "X.T @ X"),
    (r"^(xty|xy|atb|aty)$", "X.T @ y"),
    (r"^u$", f"{_SVD}[0]"),
    (r"^(s|sv|svals|singularvalues)$", f"{_SVD}[1]"),
    (r"^v[th]$", f"{_SVD}[2]"),
    (r"^v$", f"{_SVD}[2].T"),
    (r"^(n|m|(n|num)(samples?|rows|obs|train|points|examples))$", "len(X)"),
    (
        r"^(p|d|dim|(n|num)(feat\w*|cols|columns|dims?|inputs?)|in(put)?(dim|size|features))$",
        "X.shape[1]",
    ),
    (r"^(feat(ure)?|col(umn)?|var(iable)?)?names$", "[f'x{j}' for j in range(X.shape[1])]"),
    (r"^folds$", "folds"),
    (r"^(verbose|plot|show|debug|display)", "False"),
)


class Binding(NamedTuple):
    site: Site
    values: tuple[tuple[Slot, str], ...]
    missing: tuple[str, ...]  # required, and not to be guessed
    cost: float

    def slot(self, role: str) -> Slot | None:
        return next((slot for slot, value in self.values if value == role), None)

    @property
    def penalty_cost(self) -> float | None:
        return next(_cost(slot, value) for slot, value in self.values if value == PENALTY)


class Call(NamedTuple):
    binding: Binding
    form: Form = Form()
    penalty: str = "lam"  # source text
    design: str = "X"  # or "K", or the name of a list of (X, y)
    by_rows: bool = False  # of such a list, each row is passed by itself

    def lines(self, subject: str) -> list[str]:
        """Statements that leave `result`, and `model` if one is made."""
        site, arguments = self.binding.site, self._arguments("call")
        if not site.makes:
            return [f"result = {subject}{'.' * bool(site.method)}{site.method}({arguments})"]
        made = f"{subject}({self._arguments('constructor')})"
        lines = [f"model = {made if site.makes == 'class' else f'copy.deepcopy({subject})'}"]
        if settings := self._arguments("instance"):
            setter = "model.set_params" if site.has_set_params else "vars(model).update"
            lines.append(f"{setter}({settings})")
        if not self.is_repeated:
            return [*lines, *[f"result = model.{site.method}({arguments})"] * bool(site.method)]
        pairs = (
            f"pair in {self.design} for X, y in zip(*pair)"
            if self.by_rows
            else f"X, y in {self.design}"
        )
        lines.append(f"result = [model.{site.method}({arguments}) for {pairs}][-1]")
        return [*lines, *[f"result = model.{site.then}()"] * bool(site.then)]

    @property
    def is_repeated(self) -> bool:
        """A model's method is called on each (X, y) of a list."""
        slot = self.binding.slot(DESIGN)
        return self.design not in ("X", "K") and not (slot and meaning(slot.name) == "batches")

    @property
    def takes_response(self) -> bool:
        texts = (value for _, value in self.binding.values)
        return self.design not in ("X", "K") or any(
            each == RESPONSE or each.endswith("@ y") for each in texts
        )

    @property
    def modules(self) -> list[str]:
        needed = ["copy" * (self.binding.site.makes == "instance"), self.form.container.module]
        return list(filter(None, needed))

    @property
    def labels(self) -> set[str]:
        """Of the operations' arguments, those that it needs beside y."""
        values = {value for _, value in self.binding.values}
        penalty = "lam" if self.penalty in (ONE_IN_A_GRID, ONE_FOR_EACH_COLUMN) else self.penalty
        return {self.design, penalty} | (values & {"folds"})

    @property
    def is_natural(self) -> bool:
        """No name speaks against it, and a kernel is passed only where one is asked for."""
        design = self.binding.slot(DESIGN)
        is_kernel = design is not None and meaning(design.name) == "K"
        roles = [pair for pair in self.binding.values if pair[1] in (DESIGN, RESPONSE, PENALTY)]
        return (is_kernel or self.design != "K") and all(_cost(*pair) != MISNAMED for pair in roles)

    @property
    def takes_new_rows(self) -> bool:
        return any(value in (NEW_ROWS, NEW_RESPONSE) for _, value in self.binding.values)

    @property
    def takes_weights(self) -> bool:
        return any(value in (WEIGHTS, WEIGHT_MATRIX) for _, value in self.binding.values)

    def giving(self, values: list[tuple[Slot, str]]) -> "Call":
        given = {slot[:2]: value for slot, value in (*self.binding.values, *values)}
        slots = self.binding.site.slots  # whose defaults need not be hashable
        pairs = tuple((slot, given[slot[:2]]) for slot in slots if slot[:2] in given)
        return self._replace(binding=self.binding._replace(values=pairs))

    def _text(self, slot: Slot, value: str) -> str:
        form = self.form
        if value in (WEIGHTS, WEIGHT_MATRIX):
            wrap = form.vector if value == WEIGHTS else lambda w: form.rows(f"np.diag({w})")
            absent = (
                wrap("np.ones(len(y))") if slot.is_required or slot.default is not None else "None"
            )
            if (absent, wrap("sample_weight")) == ("None", "sample_weight"):
                return "sample_weight"
            return f"{absent} if sample_weight is None else {wrap('sample_weight')}"
        texts = {
            DESIGN: form.rows("K" if self.design == "K" else "X"),
            RESPONSE: form.response("y"),
            PENALTY: self.penalty,
            NEW_ROWS: form.rows("X_new"),
            NEW_RESPONSE: form.response("y[np.arange(len(X_new)) % len(y)]"),
        }
        if value == DESIGN and meaning(slot.name) == "batches":
            pair = f"({texts[DESIGN]}, {texts[RESPONSE]})"
            return "batches" if pair == "(X, y)" else f"[{pair} for X, y in batches]"
        return texts.get(value, value)

    def _arguments(self, owner: str) -> str:
        order = [slot.name for slot in self.binding.site.slots if slot.owner == owner]
        positional: list[str] = []
        named: list[str] = []
        for slot, value in self.binding.values:
            if slot.owner != owner:
                continue
            text = self._text(slot, value)
            is_next = not named and order[len(positional) :][:1] == [slot.name]
            if is_next and slot.is_positional and (slot.is_required or slot.is_nameless):
                positional.append(text)
            elif slot.name.isidentifier() and not iskeyword(slot.name):
                named.append(f"{slot.name}={text}")
            else:
                named.append(f"**{{{slot.name!r}: {text}}}")
        return ", ".join(positional + named)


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
    fixed = {at: _literal(slot.name, given) for at, slot in enumerate(slots) if slot.name in given}
    fillers = {at: _filler(slot, device) for at, slot in enumerate(slots) if at not in fixed}
    options = []
    for role, stand_in in ((DESIGN, r"X\.T @ X|svd"), (RESPONSE, r"@ y"), (PENALTY, "^$.")):
        costs: dict[int | None, float] = {
            at: cost for at in fillers if (cost := _cost(slots[at], role)) is not None
        }
        if any(re.search(stand_in, text) for text in fillers.values()):
            costs[None] = 0.5
        elif (
            role == RESPONSE
            and sum(slot.is_required and meaning(slot.name) != "X_new" for slot in slots) <= 2
            and 0 not in costs.values()
        ):
            costs[None] = MISNAMED  # the degrees of freedom need no y
        options.append(sorted(costs.items(), key=lambda pair: pair[1])[:4])
    for choice in product(*options):
        places = [at for at, _ in choice if at is not None]
        if len(set(places)) < len(places):
            continue
        roles = dict(zip((at for at, _ in choice), (DESIGN, RESPONSE, PENALTY), strict=True))
        texts = [roles.get(at) or fixed.get(at) or fillers[at] for at in range(len(slots))]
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
            site.cost + sum(cost for _, cost in choice) + disorder / 10 + sum(places) / 1000,
        )


def _cost(slot: Slot, role: str) -> float | None:
    """None if the parameter must never take the role."""
    suggested = meaning(slot.name)
    is_text = isinstance(slot.default, str | bool) or re.search(
        r"\b(str|Path|bool)\b", slot.annotation
    )
    if suggested in ("file", "setting") or is_text:
        return None
    wanted = {DESIGN: {"X": 0.0, "batches": 0.0, "K": 0.5}, RESPONSE: {"y": 0.0}}.get(
        role, {"penalty": 0.0, "perhaps penalty": 1.0 + ("alpha" not in slot.name) / 2}
    )
    if suggested in wanted:
        return wanted[suggested] + (not slot.is_required) / 5
    if slot.is_required:
        return MISNAMED if suggested else UNNAMED
    return (
        UNNAMED + 1
        if role == PENALTY and not suggested and isinstance(slot.default, Real)
        else None
    )


def _filler(slot: Slot, device: str | None) -> str:
    """A value that can name no file and cannot change the answer; "" if there is none."""
    if compact(slot.name) == "device" and (device or slot.is_required):
        return repr(device or "cpu")
    if not slot.is_required:
        return ""
    roles = {"X_new": NEW_ROWS, "y_new": NEW_RESPONSE, "weights": WEIGHTS}
    derived = (text for pattern, text in _DERIVED if re.search(pattern, compact(slot.name)))
    return roles.get(meaning(slot.name)) or next(derived, "")


def _literal(name: str, given: Mapping[str, Any]) -> str:
    """Only a plain literal is written out; any other value is looked up when the call is made."""
    with suppress(ValueError, SyntaxError, TypeError):
        if type(parsed := literal_eval(repr(given[name]))) is type(given[name]):
            return repr(parsed)
    return f"given[{name!r}]"


def penalties(binding: Binding, wanted: str | None, named: list[str]) -> list[str]:
    """What the penalty's parameter may take, from the most natural. `named` are what stands in a
    penalty's place in the operations that the function is named after."""
    slot = binding.slot(PENALTY)
    assert slot
    grids = [ONE_IN_A_GRID, "lams"] if binding.site.makes else ["lams", ONE_IN_A_GRID]
    if wanted:
        return [wanted, *[ONE_IN_A_GRID] * (wanted == "lam")]
    if slot.name in ("Gamma", "L"):
        return ["Gamma", "lam"] if slot.name == "Gamma" else ["lam", "Gamma"]
    is_grid = GRID.search(compact(slot.name)) or hasattr(slot.default, "__len__")
    others = (
        ["share"]
        if re.match("share|frac", slot.name)
        else named * (meaning(slot.name) != "penalty")
    )
    return [*others, *([*grids, "lam"] if is_grid else ["lam", *grids]), ONE_FOR_EACH_COLUMN]
