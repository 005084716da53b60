"""Reaching what a function keeps to itself: a penalty in its body, or a result in a variable."""

import ast
import inspect
import sys
from collections.abc import Callable
from functools import cache, partial
from textwrap import dedent
from types import CodeType, FrameType, FunctionType
from typing import Any

from ridgecheck.reading.uses import fixed_penalties

_PARAMETER = "_given_penalty"


def locals_of(function: Callable[..., Any]) -> Callable[..., dict[str, Any]]:
    """The function, but returning its variables as they are at its end, without its parameters.
    What it returns itself is under "return"."""
    code = inspect.unwrap(getattr(function, "func", function)).__code__
    parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]

    def call(*arguments: Any, **keywords: Any) -> dict[str, Any]:
        frames, outer = [], sys.getprofile()

        def catch(frame: FrameType, *_: object) -> None:
            if frame.f_code is code:
                frames.append(frame)
                sys.setprofile(outer)

        sys.setprofile(catch)
        try:
            result = function(*arguments, **keywords)
        finally:
            sys.setprofile(outer)
        held = frames.pop().f_locals
        return {name: held[name] for name in held if name not in parameters} | {"return": result}

    return call


def with_penalty(function: FunctionType, **penalty: Any) -> Callable[..., Any]:
    """The keyword names the variable that takes the fixed penalty, or runs over the fixed grid.
    `lam` also stands for a number that multiplies an identity matrix."""
    ((name, value),) = penalty.items()
    return partial(_taking(function, name), **{_PARAMETER: value})


@cache
def _taking(function: FunctionType, name: str) -> Callable[..., Any]:
    """It keeps its file and its line numbers, for tracebacks and for naming a line."""
    lines, start = inspect.getsourcelines(function)
    tree = ast.parse(dedent("".join(lines)))
    ast.increment_lineno(tree, start - 1)
    fixed = fixed_penalties(list(ast.walk(tree)))[name]

    class Replace(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            given = ast.copy_location(ast.Name(_PARAMETER, ast.Load()), node)
            return given if node is fixed else self.generic_visit(node)

    (definition,) = tree.body
    assert isinstance(definition, ast.FunctionDef)
    definition.args.kwonlyargs.append(ast.arg(_PARAMETER))
    definition.args.kw_defaults.append(None)
    Replace().visit(tree)
    module = compile(ast.fix_missing_locations(tree), function.__code__.co_filename, "exec")
    code = [each for each in module.co_consts if isinstance(each, CodeType)][-1]
    rewritten = FunctionType(code, function.__globals__, argdefs=function.__defaults__)
    rewritten.__kwdefaults__ = function.__kwdefaults__
    return rewritten
