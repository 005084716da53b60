"""Every array of numbers that can be reached from what a call returns or leaves behind."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields, is_dataclass
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from ridgecheck.arrays import Array
from ridgecheck.candidates.marshalling import to_numpy_source
from ridgecheck.operations.covariance import COVARIANCE
from ridgecheck.reading.forms import Form
from ridgecheck.reading.names import COEFFICIENTS, INTERCEPT, meaning
from ridgecheck.reading.sites import slots_of

DEEPEST = 3
MOST_PARTS = 60
HISTORY = re.compile(r"hist|iterates|traj")
WORTH_ASKING = COEFFICIENTS, INTERCEPT, COVARIANCE.claimed_as
NOT_PREDICTING = re.compile(
    r"^_(?!_call__)|fit|train|score|transform|scal|norm|standard|plot|proba"
)


class Leaf(NamedTuple):
    source: str  # an expression that gives a NumPy array or a number
    name: str  # of the key, the attribute or the returned variable
    shape: tuple[int, ...]
    cost: float
    is_prediction: bool = False


class Walker:
    """`evaluate` runs source text where the trial call was made."""

    def __init__(self, evaluate: Callable[[str], Any], form: Form, grid: int) -> None:
        self._evaluate, self._form, self._grid = evaluate, form, grid
        self._seen: set[int] = set()
        self._scaler = ""  # returned beside a model, whose rows must then pass through it

    def leaves(
        self,
        source: str,
        name: str = "",
        cost: float = 0.0,
        depth: int = 0,
        names: Sequence[str] = (),
    ) -> Iterator[Leaf]:
        try:
            value = self._evaluate(source)
        except Exception:
            return
        yield from self._within(source, value, name, cost, depth, names)

    def _within(
        self, source: str, value: Any, name: str, cost: float, depth: int, names: Sequence[str] = ()
    ) -> Iterator[Leaf]:
        if value is None or isinstance(value, str | bytes | bool | np.bool_):
            return
        if array := self._as_array(source, value):
            yield Leaf(array[0], name, array[1], cost - bool(COEFFICIENTS.search(name)) / 2)
            if len(array[1]) > 1 and array[1][0] > self._grid and HISTORY.search(name):
                yield Leaf(f"{array[0]}[-1]", name, array[1][1:], cost + 0.1)
        is_by_column = array and hasattr(value, "keys") and {0, "x0"} & {*value.keys()}
        if depth >= DEEPEST or is_by_column:
            return
        parts = list(self._parts(source, value, names))
        if source == "result" and isinstance(value, tuple | list | Mapping):
            self._scaler = next((part for part, _ in parts if _scales(self._evaluate(part))), "")
        for position, (part, key) in enumerate(parts):
            dearer = cost + 0.1 + position / 100 + key.startswith("_") / 2
            if position < MOST_PARTS:
                yield from self.leaves(part, key or name, dearer, depth + 1)
        yield from self._for_each_penalty(source, value, name, cost, depth)
        if depth <= 1 and not source.startswith("model."):
            for call in self._predictions(source, value):
                found = list(self.leaves(call, "predictions", cost + 0.5, DEEPEST - 1))
                yield from (leaf._replace(is_prediction=True) for leaf in found)
                if found:
                    break

    def _as_array(self, source: str, value: Any) -> tuple[str, tuple[int, ...]] | None:
        with suppress(Exception):
            text = to_numpy_source(value).format(source)
            if isinstance(value, list | tuple) and hasattr(value[0], "detach"):
                text = (
                    f"np.array([{to_numpy_source(value[0]).format('part')} for part in {source}])"
                )
            if isinstance(value, dict) and ("x0" in value or 0 in value):  # by column
                text = f"np.array([*{source}.values()])"
            if (array := np.asarray(self._evaluate(text))).dtype.kind in "fiu" and array.size:
                is_single = isinstance(value, list) and _came_from_float32(array)
                return f"np.float32({text})" if is_single else text, array.shape
        return None

    def _parts(self, source: str, value: Any, names: Sequence[str]) -> Iterator[tuple[str, str]]:
        if isinstance(value, Mapping) or hasattr(value, "columns"):
            keys = list(value.keys())
            yield from ((f"{source}[{key!r}]", str(key)) for key in keys if type(key) in (str, int))
            if len(keys) == 1 and isinstance(keys[0], float):
                yield f"{source}[lam]", ""
        elif isinstance(value, list | tuple) and not hasattr(value, "_fields"):
            if isinstance(value, tuple) or not all(isinstance(each, Real) for each in value):
                labels = names if len(names) == len(value) else [""] * len(value)
                few = len(value) < self._grid  # more are a history, which ends with the answer
                parts = enumerate(labels) if few else [(-1, "")]
                yield from ((f"{source}[{at}]", label) for at, label in parts)
        elif self._is_object(value) and id(value) not in self._seen:
            self._seen.add(id(value))
            yield from _attributes(source, value)

    def _for_each_penalty(
        self, source: str, value: Any, name: str, cost: float, depth: int
    ) -> Iterator[Leaf]:
        """The same part of each entry of a list, or of a dict by penalty."""
        if not isinstance(value, list | tuple | dict) or len(value) != self._grid:
            return
        entries = f"map({source}.get, lams)" if isinstance(value, dict) else source
        first = f"next(iter({entries}))"
        for leaf in self.leaves(first, name, cost + 0.1, depth + 1):
            text = f"np.array([{leaf.source.replace(first, 'each')} for each in {entries}])"
            yield leaf._replace(source=text, shape=(self._grid, *leaf.shape))

    def _predictions(self, source: str, value: Any) -> Iterator[str]:
        """Calls on the new rows: on all at once, or else on one at a time."""
        callers = [source] * inspect.isroutine(value)
        if self._is_object(value) and not callers:
            methods = sorted(dir(value), key=lambda name: (name != "predict", "pred" not in name))
            callers = [f"{source}.{name}" for name in methods if _may_predict(value, name)]
        rows = self._form.rows("X_new")
        if self._scaler and not inspect.isroutine(value):
            rows = f"{self._scaler}.transform({rows})"
        for caller in callers:
            yield f"{caller}({rows})"
            yield f"[{caller}(row) for row in {rows}]"

    @staticmethod
    def _is_object(value: Any) -> bool:
        is_plain = isinstance(value, Real | list | Mapping) or hasattr(value, "__array__")
        return not (is_plain or inspect.ismodule(value) or inspect.isclass(value))


def _came_from_float32(array: Array) -> bool:
    """A list has no type to say so."""
    return bool(np.all(np.float32(array) == array) and np.all(array * 2**12 % 1))


def _scales(part: Any) -> bool:
    return hasattr(part, "inverse_transform") and not hasattr(part, "predict")


def _may_predict(model: Any, name: str) -> bool:
    """A method that could take anything else, such as a file's name, is not tried."""
    if NOT_PREDICTING.search(name) and name != "predict":
        return False
    with suppress(Exception):
        if name == "predict" or inspect.isfunction(inspect.getattr_static(model, name)):
            slots = slots_of(getattr(model, name))
            takes_rows = meaning(slots[0].name) in ("X", "X_new") or "pred" in name
            return takes_rows and not any(slot.is_required for slot in slots[1:])
    return False


def _attributes(source: str, value: Any) -> Iterator[tuple[str, str]]:
    """Those that are stored, and properties and getters that are named as part of a fit."""
    stored = [*getattr(value, "_fields", ()), *getattr(value, "__dict__", ())]
    stored += [*getattr(value, "__slots__", ())]
    stored += [each.name for each in fields(value)] if is_dataclass(value) else []
    for name in dict.fromkeys(stored):
        if name.isidentifier() and not name.startswith("__"):
            yield f"{source}.{name}", name
    for name in dir(type(value)):
        member = inspect.getattr_static(value, name, None)
        if name not in stored and any(re.search(each, name) for each in WORTH_ASKING):
            if isinstance(member, property):
                yield f"{source}.{name}", name
            elif inspect.isfunction(member) and not re.match(
                r"_|set|init|reset|add|print|plot|save", name
            ):
                yield f"{source}.{name}()", name
    if hasattr(value, "named_parameters"):  # of a PyTorch module
        for name, _ in value.named_parameters():
            yield f"{source}.get_parameter({name!r})", name.rpartition(".")[2]
