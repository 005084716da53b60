"""A function with another penalty in place of one that is written into its body."""

import ast
import inspect
from collections.abc import Callable
from functools import cache, partial
from textwrap import dedent
from types import CodeType, FunctionType
from typing import Any

from ridgecheck.reading.uses import fixed_penalties

_PARAMETER = "_given_penalty"


def with_penalty(function: FunctionType, **penalty: Any) -> Callable[..., Any]:
    """The keyword names the variable that takes the fixed penalty, or runs over the fixed grid.
    The function itself is not changed."""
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
