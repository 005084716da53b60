"""Copies of the candidate's functions that report to gauges. They only steer the search: every
verdict is reached on the code as it was written."""

import ast
import gc
import re
import sys
from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import pairwise
from types import CodeType, FunctionType, ModuleType
from typing import Any

from ridgecheck.watching.gauges import Gauges, Kind, Site
from ridgecheck.watching.own_code import Line, nested, source_of

# It stands in the tree for the gauges, and is replaced among the compiled constants.
_PLACE = "<ridgecheck's gauges>"
# Of the objects between one of the candidate's functions and the next.
DEEPEST, MOST_PARTS = 5, 200
_CAPS = {"min", "max", "minimum", "maximum", "fmin", "fmax", "clip", "clamp"}
_NEAR = {"isclose", "allclose", "array_equal"}


_ABOUT_TYPES = re.compile(
    r"isinstance|hasattr|getattr|callable|len|_?is_?(sparse|scalar|tensor|numpy).*"
)


def _is_about_identity(node: ast.expr) -> bool:
    """As `weights is None` is. What follows from that shows in the lines that run."""
    return isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Is | ast.IsNot)


def _asks(node: ast.expr) -> bool:
    """Whether a condition is a call or a flag, which may depend on the data unseen."""
    if isinstance(node, ast.UnaryOp):
        return _asks(node.operand)
    if isinstance(node, ast.Call):
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        return not (name == "truth" or _ABOUT_TYPES.fullmatch(name))
    return isinstance(node, ast.Name | ast.BinOp) or "contiguous" in getattr(node, "attr", "")


class _Instrument(ast.NodeTransformer):
    """Each operand is wrapped where it stands, so it is evaluated once, and in its old order."""

    def __init__(self, file: str, sites: list[Site]) -> None:
        self._file, self._sites = file, sites

    def _site(self, node: ast.expr, kind: Kind) -> int:
        self._sites.append(Site(Line(self._file, node.lineno), len(self._sites), kind))
        return len(self._sites) - 1

    def _through(self, method: str, node: ast.expr, *numbers: int) -> ast.expr:
        gauge = ast.Attribute(ast.Constant(_PLACE), method, ast.Load())
        return ast.copy_location(ast.Call(gauge, [*map(ast.Constant, numbers), node], []), node)

    def _pair(self, operands: list[ast.expr], first: int, second: int, kind: Kind) -> None:
        number = self._site(operands[first], kind)
        operands[first] = self._through("left", operands[first], number)
        operands[second] = self._through("right", operands[second], number)

    def _truth(self, node: ast.expr) -> ast.expr:
        return self._through("truth", node, self._site(node, "test" if _asks(node) else "outcome"))

    def visit_Compare(self, node: ast.Compare) -> ast.expr:
        self.generic_visit(node)
        if _is_about_identity(node):
            return node
        operands = [node.left, *node.comparators]
        for operator, places in zip(node.ops, pairwise(range(len(operands))), strict=True):
            if not isinstance(operator, ast.Is | ast.IsNot):
                is_order = isinstance(operator, ast.Lt | ast.LtE | ast.Gt | ast.GtE)
                self._pair(operands, *places, "order" if is_order else "equality")
        node.left, *node.comparators = operands
        return self._truth(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.expr:
        self.generic_visit(node)
        node.values = list(map(self._truth, node.values))
        return node

    def visit_If(self, node: ast.If | ast.IfExp | ast.While) -> ast.AST:
        self.generic_visit(node)
        if not (isinstance(node.test, ast.Constant) or _is_about_identity(node.test)):
            node.test = self._truth(node.test)
        return node

    visit_IfExp = visit_While = visit_If

    def visit_BinOp(self, node: ast.BinOp) -> ast.expr:
        self.generic_visit(node)
        if isinstance(node.op, ast.Mod | ast.FloorDiv | ast.Div):
            self._pair(operands := [node.left, node.right], 0, 1, "multiple")
            node.left, node.right = operands
        return node

    def visit_Call(self, node: ast.Call) -> ast.expr:
        self.generic_visit(node)
        name = getattr(node.func, "id", None) or getattr(node.func, "attr", "")
        operands = node.args
        if any(isinstance(each, ast.Starred) for each in operands):
            return node
        if name in ("range", "arange") and len(operands) == 3:
            self._pair(operands, 1, 2, "multiple")
        elif name == "divmod" and len(operands) == 2:
            self._pair(operands, 0, 1, "multiple")
        elif name in _NEAR and len(operands) > 1:
            self._pair(operands, 0, 1, "equality")
        elif name in _CAPS:
            is_method = name in ("clip", "clamp") and len(operands) == 2
            if is_method and isinstance(node.func, ast.Attribute):
                operands = [node.func.value, *operands]
            for other in range(1, len(operands)):
                self._pair(operands, 0, other, "order")
            if operands is not node.args and isinstance(node.func, ast.Attribute):
                node.func.value, *node.args = operands
        return self._truth(node) if name in ("any", "all", *_NEAR) else node

    def visit_Subscript(self, node: ast.Subscript) -> ast.expr:
        """A slice with an end caps a size."""
        self.generic_visit(node)
        for axis, part in enumerate(getattr(node.slice, "elts", [node.slice])):
            if isinstance(part, ast.Slice) and part.upper and not part.lower:
                number = self._site(node, "order")
                node.value = self._through("extent", node.value, number, axis)
                part.upper = self._through("right", part.upper, number)
            elif isinstance(part, ast.Slice) and isinstance(part.lower, ast.UnaryOp):
                number = self._site(node, "order")
                node.value = self._through("extent", node.value, number, axis)
                part.lower.operand = self._through("right", part.lower.operand, number)
        return node


@lru_cache(maxsize=256)
def _twins_in(file: str, source: str) -> tuple[Gauges, dict[CodeType, CodeType]]:
    """By the code that each stands for. A function that has changed since it was imported, or
    that was rewritten on import, has none."""
    gauges = Gauges()
    try:
        plain = compile(source, file, "exec", dont_inherit=True)
        tree = ast.fix_missing_locations(_Instrument(file, gauges.sites).visit(ast.parse(source)))
        twins = _by_place(_connected(compile(tree, file, "exec", dont_inherit=True), gauges))
    except (SyntaxError, ValueError, RecursionError):
        return gauges, {}
    return gauges, {
        code: twins[place]
        for place, code in _by_place(plain).items()
        if place in twins and any(gauges in each.co_consts for each in nested(twins[place]))
    }


def _connected(code: CodeType, gauges: Gauges) -> CodeType:
    def constant(value: object) -> object:
        if isinstance(value, CodeType):
            return _connected(value, gauges)
        return gauges if isinstance(value, str) and value == _PLACE else value

    return code.replace(co_consts=tuple(map(constant, code.co_consts)))


def _by_place(module: CodeType) -> dict[tuple[str, int, int], CodeType]:
    counts, found = Counter[tuple[str, int]](), {}
    for code in nested(module):
        counts[place := (code.co_qualname, code.co_firstlineno)] += 1
        found[*place, counts[place]] = code
    return found


def _functions_of(subjects: Sequence[Any], files: Collection[str]) -> Iterator[FunctionType]:
    """Those in the files that the subjects can reach, through names, closures and wrappers."""
    waiting, seen = deque((each, 0) for each in subjects), set[int]()
    while waiting:
        value, depth = waiting.popleft()
        if id(value) in seen or depth > DEEPEST or not gc.is_tracked(value):
            continue
        seen.add(id(value))
        kind, parts = type(value), list[Any]()
        if kind is FunctionType:
            parts = [*(value.__closure__ or ()), value.__dict__, value.__defaults__]
            if value.__code__.co_filename in files:
                yield value
                names = {name for code in nested(value.__code__) for name in code.co_names}
                parts += map(value.__globals__.get, sorted(names))
                depth = 0
        elif issubclass(kind, ModuleType):
            parts = [*vars(value).values()] * (vars(value).get("__file__") in files)
        elif issubclass(kind, type):
            home = getattr(sys.modules.get(value.__module__), "__file__", None)
            is_own = home in files or (home is None and value.__module__ != "builtins")
            parts = [*vars(value).values(), *value.__bases__] * is_own
        elif kind is not dict or "__builtins__" not in value:
            parts = gc.get_referents(value)[:MOST_PARTS]
        waiting.extend((part, depth + 1) for part in parts)


class Twins:
    """Only a function that has been seen to run gets one: a compiler such as Numba reads the
    bytecode of the others."""

    def __init__(self, subjects: Sequence[Any], files: Collection[str]) -> None:
        self._subjects, self._files = subjects, files
        self._known: set[Line] = set()
        self._twins: dict[tuple[str, CodeType], CodeType] = {}
        self._pairs: list[tuple[FunctionType, CodeType]] = []
        self.gauges: set[Gauges] = set()

    def extend(self, ran: Collection[Line]) -> bool:
        """Whether these lines belong to any function that had no twin yet."""
        fresh, count = set(ran) - self._known, len(self._twins)
        self._known |= fresh
        for file in {line.file for line in fresh}:
            gauges, twins = _twins_in(file, source_of(file))
            numbers = {line.number for line in fresh if line.file == file}
            for code, twin in twins.items():
                if any(number in numbers for *_, number in code.co_lines()):
                    self._twins[file, code] = twin
                    self.gauges.add(gauges)
        if len(self._twins) == count:
            return False
        self._pairs = [
            (each, self._twins[key])
            for each in _functions_of(self._subjects, self._files)
            if (key := (each.__code__.co_filename, each.__code__)) in self._twins
        ]
        return True

    @contextmanager
    def in_place(self) -> Iterator[None]:
        originals = [(function, function.__code__) for function, _ in self._pairs]
        try:
            for function, twin in self._pairs:
                with suppress(ValueError):  # it closes over other names
                    function.__code__ = twin
            yield
        finally:
            for function, code in originals:
                function.__code__ = code
