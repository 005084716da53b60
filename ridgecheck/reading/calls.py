"""A way of calling the code, and how it is written as Python."""

from collections.abc import Sequence
from itertools import groupby
from keyword import iskeyword
from typing import NamedTuple, TypeAlias

from ridgecheck.reading.fillers import Filler
from ridgecheck.reading.forms import Container, Form
from ridgecheck.reading.names import meaning
from ridgecheck.reading.sites import Site, Slot, is_grid

# One of the roles below, a filler, or else source text. The first two depend on the form.
Value: TypeAlias = str | Filler
DESIGN, RESPONSE, PENALTY, NEW_ROWS, NEW_RESPONSE = "<X>", "<y>", "<lam>", "<X_new>", "<y_new>"
WEIGHTS, WEIGHT_MATRIX = "<w>", "<W>"
Y_OF_NEW_ROWS = "y[np.arange(len(X_new)) % len(y)]"
# Ways of passing one penalty.
ONE_IN_A_GRID = Filler("np.atleast_1d(lam)", "vector")
ONE_FOR_EACH_COLUMN = Filler("np.full({p}, lam)", "vector")
ON_A_DIAGONAL = Filler("lam * np.eye({p})", "matrix")
UNNAMED, MISNAMED = 3.0, 6.0  # the cost of a role that a name does not suggest, or speaks against


class Binding(NamedTuple):
    site: Site
    values: tuple[tuple[Slot, Value], ...]
    missing: tuple[str, ...]  # required, and not known from the data
    cost: float
    penalty_cost: float = 0.0
    misnames: bool = False  # a parameter's name speaks against its role

    def slot(self, role: str) -> Slot | None:
        return next((slot for slot, value in self.values if value == role), None)

    @property
    def fillers(self) -> list[Filler]:
        return [value for _, value in self.values if isinstance(value, Filler)]

    def giving(self, values: Sequence[tuple[Slot, Value]]) -> "Binding":
        given = {slot[:2]: value for slot, value in (*self.values, *values)}
        slots = self.site.slots  # whose defaults need not be hashable
        pairs = tuple((slot, given[slot[:2]]) for slot in slots if slot[:2] in given)
        return self._replace(values=pairs)


class Call(NamedTuple):
    binding: Binding
    form: Form = Form()
    penalty: Value = "lam"
    design: str = "X"  # or "K", or the name of a list of (X, y)
    by_rows: bool = False  # of such a list, each row is passed by itself
    looks_inside: bool = False  # its result is the function's own variables
    peek: str = ""  # what is read after each batch
    score: tuple[str, str] | None = None  # the kind that it then returns, and the source of that

    def lines(self, subject: str) -> list[str]:
        """Statements that leave `result`, and `model` if one is made."""
        site, arguments = self.binding.site, self._arguments("call", subject)
        if constants := self._arguments("module", subject):
            subject = f"unittest.mock.patch.dict({subject}.__globals__, {constants})({subject})"
        if penalty := self._arguments("body", subject):
            subject = f"ridgecheck.with_penalty({subject}, {penalty})"
        if self.looks_inside:
            subject = f"ridgecheck.locals_of({subject})"
        if not site.makes:
            call = f"{subject}{'.' * bool(site.method)}{site.method}({arguments})"
            return [f"result = list({call})" if site.yields else f"result = {call}"]
        made = f"{subject}({self._arguments('constructor', subject)})"
        lines = [f"model = {made if site.makes == 'class' else f'copy.deepcopy({subject})'}"]
        if settings := self._arguments("instance", subject):
            setter = "model.set_params" if site.has_set_params else "vars(model).update"
            lines.append(f"{setter}({settings})")
        if not self.is_repeated:
            return [*lines, *[f"result = model.{site.method}({arguments})"] * bool(site.method)]
        pairs = (
            f"pair in {self.design} for X, y in zip(*pair)"
            if self.by_rows
            else f"X, y in {self.design}"
        )
        step = f"model.{site.method}({arguments})"
        step = f"({step}, {self.peek})[0]" if self.peek else step
        lines.append(f"result = [{step} for {pairs}][-1]")
        last = f"result = model.{site.then}({self._arguments('then', subject)})"
        return [*lines, *[last] * bool(site.then)]

    @property
    def essence(self) -> object:
        """All but its form, and that of its fillers."""
        roles = tuple(
            (slot.name, isinstance(value, str) and value not in (WEIGHTS, WEIGHT_MATRIX) and value)
            for slot, value in self.binding.values
        )
        design = "K" if self.form.as_kernel else self.design
        return roles, self.binding.site.method, self.penalty, design

    @property
    def is_repeated(self) -> bool:
        """A model's method is called on each (X, y) of a list."""
        slot = self.binding.slot(DESIGN)
        return self.design not in ("X", "K") and not (slot and meaning(slot.name) == "batches")

    @property
    def takes_response(self) -> bool:
        is_held = any(each.holds_response for each in self.binding.fillers)
        return self.design not in ("X", "K") or is_held or bool(self.binding.slot(RESPONSE))

    @property
    def reads_shapes(self) -> bool:
        """It needs X and y by themselves, even if the data come as a list of them."""
        return any(each.reads_data for each in self._fillers)

    @property
    def lacks_columns(self) -> bool:
        """It is given a kernel alone, and yet needs X."""
        return self.design == "K" and any(each.reads_columns for each in self._fillers)

    @property
    def _fillers(self) -> list[Filler]:
        return [each for each in (self.penalty, *self.binding.fillers) if isinstance(each, Filler)]

    @property
    def modules(self) -> list[str]:
        slots = [slot for slot, _ in self.binding.values]
        needed = {
            "copy": self.binding.site.makes == "instance",
            "types": any(slot.holder and slot.holder.maker.startswith("types.") for slot in slots),
            "pandas": any(each.kind == "frame" for each in self.binding.fillers),
            "unittest.mock": any(slot.owner == "module" for slot in slots),
            "ridgecheck": self.looks_inside or any(slot.owner == "body" for slot in slots),
        }
        needed[self.form.container.module] = bool(self.form.container.module)
        return [module for module, is_needed in needed.items() if is_needed]

    @property
    def labels(self) -> set[str]:
        """Of the operations' arguments, those that it needs beside y."""
        penalty = self.penalty if isinstance(self.penalty, str) else "lam"
        return {self.design, penalty} | {
            "folds" for each in self.binding.fillers if each.takes_folds
        }

    @property
    def is_natural(self) -> bool:
        """No name speaks against it, and a kernel is passed only where one is asked for."""
        design = self.binding.slot(DESIGN)
        is_kernel = design is not None and meaning(design.name) == "K"
        return (is_kernel or self.design != "K") and not self.binding.misnames

    @property
    def guesses(self) -> dict[str, str]:
        """By parameter, the values that stand only if the answer is then ridge."""
        return {
            slot.name: value.source(self.form)
            for slot, value in self.binding.values
            if isinstance(value, Filler) and value.is_guess
        }

    @property
    def takes_new_rows(self) -> bool:
        is_filled = any(each.takes_new_rows for each in self.binding.fillers)
        return is_filled or bool(self.binding.slot(NEW_ROWS) or self.binding.slot(NEW_RESPONSE))

    @property
    def supposes_weights(self) -> bool:
        """It passes weights to a parameter whose name does not ask for them."""
        slot = self.binding.slot(WEIGHTS) or self.binding.slot(WEIGHT_MATRIX)
        return bool(slot and meaning(slot.name) != "weights")

    @property
    def has_own_penalty(self) -> bool:
        """Its users cannot pass one."""
        slot = self.binding.slot(PENALTY)
        return bool(slot and slot.owner in ("module", "body"))

    @property
    def offers_zero(self) -> bool:
        """The penalties that it has by default include one."""
        slot = self.binding.slot(PENALTY)
        return bool(slot and is_grid(slot.default) and not all(slot.default))

    @property
    def takes_weights(self) -> bool:
        return any(value in (WEIGHTS, WEIGHT_MATRIX) for _, value in self.binding.values)

    def giving(self, values: Sequence[tuple[Slot, Value]]) -> "Call":
        return self._replace(binding=self.binding.giving(values)) if values else self

    def replacing(self, old: Value, new: Value) -> "Call":
        return self.giving([(slot, new) for slot, value in self.binding.values if value == old])

    def _text(self, slot: Slot, value: Value) -> str:
        form = self.form
        if isinstance(value, Filler):
            return value.source(form)
        if value == PENALTY:
            own = form if form.holds_penalty else form._replace(container=Container())
            if isinstance(self.penalty, Filler):
                return self.penalty.source(own)
            return own.vector("lams") if self.penalty == "lams" else self.penalty
        if value in (WEIGHTS, WEIGHT_MATRIX):
            wrap = form.vector if value == WEIGHTS else lambda w: form.matrix(f"np.diag({w})")
            absent = (
                wrap("np.ones(len(y))") if slot.is_required or slot.default is not None else "None"
            )
            if (absent, wrap("sample_weight")) == ("None", "sample_weight"):
                return "sample_weight"
            return f"{absent} if sample_weight is None else {wrap('sample_weight')}"
        texts = {
            DESIGN: form.rows("K" if self.design == "K" else "X"),
            RESPONSE: form.response("y"),
            NEW_ROWS: form.rows("X_new"),
            NEW_RESPONSE: form.response(Y_OF_NEW_ROWS),
        }
        if value == DESIGN and meaning(slot.name) == "batches":
            pair = f"({texts[DESIGN]}, {texts[RESPONSE]})"
            return "batches" if pair == "(X, y)" else f"[{pair} for X, y in batches]"
        return texts.get(value, value)

    def _arguments(self, owner: str, subject: str) -> str:
        slots = [slot.parameter.name for slot in self.binding.site.slots if slot.owner == owner]
        order = list(dict.fromkeys(slots))
        positional: list[str] = []
        named: list[str] = []
        own = [pair for pair in self.binding.values if pair[0].owner == owner]
        for _, group in groupby(own, lambda pair: pair[0].parameter.name):
            parts = [(slot, self._text(slot, value)) for slot, value in group]
            slot, text = parts[0]
            if holder := slot.holder:
                texts = (
                    _keyword(part.name, each) if holder.maker else each for part, each in parts
                )
                slot, text = slot.parameter, f"{holder.maker.format(subject)}({', '.join(texts)})"
            is_next = not named and order[len(positional) :][:1] == [slot.name]
            if is_next and slot.is_positional and (slot.is_required or slot.is_nameless):
                positional.append(text)
            else:
                named.append(_keyword(slot.name, text))
        return ", ".join(positional + named)


def _keyword(name: str, text: str) -> str:
    is_plain = name.isidentifier() and not iskeyword(name)
    return f"{name}={text}" if is_plain else f"**{{{name!r}: {text}}}"
