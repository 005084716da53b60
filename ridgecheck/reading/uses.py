"""What the code's own text does with a name."""

import ast
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, TypeGuard

from ridgecheck.reading.names import meaning

# Any of these may turn a value into the name of a file.
MAKES_TEXT = re.compile(r"^(str|repr|format|join|open|Path|save\w*|dump\w*|write\w*|to_\w+)$")
SPACED, IDENTITY = "logspace|geomspace|linspace", "eye|identity"
ARITHMETIC = ast.Mult | ast.MatMult | ast.Sub | ast.Div | ast.Pow


@lru_cache(maxsize=8)
def nodes_of(source: str) -> list[ast.AST]:
    with suppress(SyntaxError):
        return list(ast.walk(ast.parse(source)))
    return []


def name_of(node: ast.AST) -> str:
    """A variable, or the attribute in which a model keeps it; "" for anything else."""
    is_named = isinstance(node, ast.Name | ast.Attribute)
    return ast.unparse(node).removeprefix("self.") if is_named else ""


class Uses(NamedTuple):
    """Names, by what is done with them. Those of the first three kinds never come near text."""

    operands: frozenset[str] = frozenset()  # it computes with them
    indices: frozenset[str] = frozenset()  # it picks or groups entries by them
    sizes: frozenset[str] = frozenset()  # of a new array
    shifts: frozenset[str] = frozenset()  # they scale an identity matrix, as a penalty does

    @classmethod
    def of(cls, nodes: Sequence[ast.AST]) -> "Uses":
        def first_arguments(functions: str) -> list[ast.expr]:
            return [each.args[0] for each in nodes if _calls(each, functions) and each.args]

        written = _names_in(filter(_makes_text, nodes))
        sums = (each for each in nodes if isinstance(getattr(each, "op", None), ARITHMETIC))
        picks = [each.slice for each in nodes if isinstance(each, ast.Subscript)]
        picks = [part for each in picks for part in getattr(each, "elts", [each])]
        return cls(
            _names_in(sums) - written,
            frozenset(map(name_of, picks + first_arguments("unique"))) - written,
            _names_in(first_arguments(f"{IDENTITY}|zeros|ones")) - written,
            _names_in(filter(None, map(_factor_of_identity, nodes))),
        )


def _names_in(nodes: Iterable[ast.AST]) -> frozenset[str]:
    return frozenset(name_of(part) for node in nodes for part in ast.walk(node)) - {""}


def _makes_text(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(_, name)):
            return bool(MAKES_TEXT.match(name))
        case ast.BinOp(ast.Constant(str())) | ast.BinOp(_, _, ast.Constant(str())):
            return True
    return isinstance(node, ast.JoinedStr)


def fixed_penalties(nodes: Sequence[ast.AST]) -> dict[str, ast.expr]:
    """By name, the expressions that no input reaches and that are bound to a name for a penalty.
    A name that is bound again, such as the best penalty so far, is not fixed. A lone number
    that multiplies an identity matrix goes by `lam`."""
    stores = [
        node.id if isinstance(node, ast.Name) else node.arg
        for node in nodes
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    ]
    found = {}
    for node in nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) if stores.count(name) == 1:
                pass
            case ast.For(ast.Name(name), value) | ast.comprehension(ast.Name(name), value):
                pass
            case ast.Call(maker, _, keywords) if re.search("Ridge", name_of(maker)):
                given = (each for each in keywords if each.arg in ("alpha", "alphas"))
                if not (keyword := next(given, None)):
                    continue
                name, value = str(keyword.arg), keyword.value
            case _:
                continue
        if isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult):  # a relative grid
            factors = value.left, value.right
            value = next((each for each in factors if _calls(each, SPACED)), value)
        ends = value.args[:2] if _calls(value, SPACED) else [value]
        parts = [part for each in ends for part in ast.walk(each)]
        has_number = any(type(getattr(part, "value", None)) in (int, float) for part in parts)
        is_penalty = meaning(name) == "penalty" or re.search("alpha|^grid$", name.lower())
        if is_penalty and has_number and not set(map(name_of, parts)) & set(stores):
            found[name] = value
    numbers = [each for each in map(_factor_of_identity, nodes) if isinstance(each, ast.Constant)]
    return {"lam": numbers[0]} if len(numbers) == 1 and not found else found


def _calls(node: ast.AST, names: str) -> TypeGuard[ast.Call]:
    return isinstance(node, ast.Call) and bool(re.search(rf"\b({names})$", name_of(node.func)))


def _factor_of_identity(node: ast.AST) -> ast.expr | None:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult | ast.Div):
        for first, second in ((node.left, node.right), (node.right, node.left)):
            if _calls(first, IDENTITY):
                return second
    return None
