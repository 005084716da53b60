"""Inputs that are not parameters: the parts of a dict, a tuple or a configuration, and the
constants of a module or of the function's body. The code's own text says which there are."""

import ast
import inspect
from collections.abc import Iterator
from contextlib import suppress
from numbers import Real
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from ridgecheck.reading.names import is_unseen, meaning
from ridgecheck.reading.sites import Holder, Site, Slot, is_grid, slots_of, source_text
from ridgecheck.reading.uses import fixed_penalties, name_of, nodes_of

OF_AN_ARRAY = {*dir(np.ndarray), "values", "columns", "index", "iloc", "loc", "mT", "A", "I"}


def opened(site: Site, subject: Any) -> Iterator[Site]:
    """The site again with such inputs among its slots, if it has any."""
    nodes = nodes_of(source_text(subject))
    slots = [part for slot in site.slots for part in _parts(slot, nodes, subject) or [slot]]
    slots += _keywords(site, nodes)
    if not any("penalty" in meaning(slot.name) for slot in slots):
        data = [each for each in slots if each.is_required and meaning(each.name) in ("", "X", "y")]
        data = [each for each in data if not is_unseen(each.name)]
        # A third one may be the penalty under a name that says nothing.
        slots += _constants(subject) or _in_its_body(subject, nodes) * (len(data) <= 2)
    if [slot[:2] for slot in slots] != [slot[:2] for slot in site.slots]:
        yield site._replace(slots=tuple(slots), cost=site.cost + 0.3)


def _parts(slot: Slot, nodes: list[ast.AST], subject: Any) -> list[Slot]:
    if slot.owner == "instance" or meaning(slot.name) not in ("", "X", "setting", "penalty"):
        return []
    keys = _keys(slot.name, nodes)
    for maker, parts in (
        _declared(slot, subject),
        ("dict", keys),
        ("types.SimpleNamespace", _attributes(slot.name, nodes)),
        ("", _unpacked(slot.name, nodes)),
    ):
        if parts and (slot.default is None or maker.endswith("]")):
            holder = Holder(slot.name, maker, slot.is_positional)
            return [part._replace(owner=slot.owner, holder=holder) for part in parts]
    return []


def _declared(slot: Slot, subject: Any) -> tuple[str, list[Slot]]:
    """The fields of the dataclass or named tuple that annotates it."""
    path = ".__init__" * inspect.isclass(subject)
    function = subject.__init__ if path else subject
    for name, value in getattr(function, "__globals__", {}).items():
        is_record = hasattr(value, "__dataclass_fields__") or hasattr(value, "_fields")
        if inspect.isclass(value) and is_record and name in slot.annotation:
            return f"{{}}{path}.__globals__[{name!r}]", list(slots_of(value))
    return "", []


def _keys(name: str, nodes: list[ast.AST]) -> list[Slot]:
    found: dict[str, Slot] = {}
    for node in nodes:
        match node:
            case ast.Subscript(value, ast.Constant(str(key)), ast.Load()) if name_of(value) == name:
                found[key] = Slot(key)
            case ast.Call(ast.Attribute(value, "get" | "pop"), [ast.Constant(str(key)), *_]):
                if name_of(value) == name:
                    found.setdefault(key, Slot(key, is_required=False))
    return list(found.values())


def _attributes(name: str, nodes: list[ast.AST]) -> list[Slot]:
    called = [node.func for node in nodes if isinstance(node, ast.Call)]
    names = (
        node.attr
        for node in nodes
        if isinstance(node, ast.Attribute) and name_of(node.value) == name and node not in called
    )
    return [Slot(each) for each in dict.fromkeys(names) if each not in OF_AN_ARRAY]


def _unpacked(name: str, nodes: list[ast.AST]) -> list[Slot]:
    for node in nodes:
        match node:
            case ast.Assign([ast.Tuple(parts)], value) if name_of(value) == name:
                return [Slot(ast.unparse(part).removeprefix("self.")) for part in parts]
    return []


def _keywords(site: Site, nodes: list[ast.AST]) -> list[Slot]:
    """Those that it looks up in its **kwargs."""
    return [
        slot._replace(owner="constructor" if site.makes else "call", is_positional=False)
        for name in {
            node.kwarg.arg for node in nodes if isinstance(node, ast.arguments) and node.kwarg
        }
        for slot in _keys(name, nodes)
        if site.takes_any_keyword
    ]


def _constants(function: Any) -> list[Slot]:
    """Those that a function reads, and that are named as penalties."""
    if not inspect.isfunction(function):
        return []
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
    read = {name: function.__globals__.get(name) for code in codes for name in code.co_names}
    return [
        Slot(name, "module", False, value, is_positional=False)
        for name, value in read.items()
        if (isinstance(value, Real) or is_grid(value))
        and (meaning(name) == "penalty" or "alpha" in name.lower())
    ]


def _in_its_body(function: Any, nodes: list[ast.AST]) -> list[Slot]:
    """Penalties that are written into a plain function. A loop runs over a grid of them."""
    if not inspect.isfunction(function) or function.__closure__ or hasattr(function, "__wrapped__"):
        return []
    loops = [node.iter for node in nodes if isinstance(node, ast.For | ast.comprehension)]
    return [
        Slot(name, "body", False, _own(function, value, value in loops), is_positional=False)
        for name, value in fixed_penalties(nodes).items()
    ]


def _own(function: FunctionType, penalty: ast.expr, is_looped_over: bool) -> Any:
    with suppress(Exception):
        return eval(ast.unparse(penalty), function.__globals__)
    return () if is_looped_over else 1.0
