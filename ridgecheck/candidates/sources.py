"""Python source that defines an operation, so that a snippet runs without ridgecheck."""

import ast
import os
import sys
from contextlib import suppress
from functools import partial
from inspect import getsource, isclass, isfunction, ismodule
from keyword import iskeyword
from pathlib import Path
from textwrap import dedent
from typing import Any

from ridgecheck.candidates.builtin import BUILT_IN
from ridgecheck.candidates.candidate import Candidate, Function
from ridgecheck.candidates.importing import import_name, is_file, project_folders
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.program import Program
from ridgecheck.candidates.r_code import RFunction
from ridgecheck.operations import Operation
from ridgecheck.reading.reading import Reading
from ridgecheck.watching.own_code import is_installed

ADAPTERS = ("ridgecheck.candidates.", "ridgecheck.operations.")


def program_behind(function: Function) -> Program | None:
    owner = getattr(getattr(function, "func", None), "__self__", None)
    return owner if isinstance(owner, Program) else None


def source_of(operation: str, function: Function, target: Target) -> str:
    """Adapters are self-contained functions, so their own text serves."""
    adapter = function.func if isinstance(function, partial) else function
    keywords = dict(function.keywords) if isinstance(function, partial) else {}
    if program := program_behind(function):
        return (
            "from functools import partial\n"
            "from ridgecheck.candidates.program import Program\n"
            f"{operation} = partial(Program({program.command!r}).call, {operation!r})"
        )
    if not str(getattr(adapter, "__module__", "")).startswith(ADAPTERS):
        return _binding(operation, function, target, attribute=operation)
    lines = ["from functools import partial"] * bool(keywords)
    arguments = [f"{name}={value!r}" for name, value in keywords.items()]
    lines += ["", getsource(adapter)]
    call = f"partial({adapter.__name__}, {', '.join(arguments)})" if keywords else adapter.__name__
    return "\n".join([*lines, f"{operation} = {call}"])


def read_source(operation: Operation, reading: Reading, subject: Any, target: Target) -> str:
    if not (adapter := reading.adapters[operation].source):
        return _binding(operation.name, subject, target)
    given = ["given = {...}  # the values that were passed to check()"] * ("given[" in adapter)
    return "\n".join([_binding(reading.subject, subject, target), *given, adapter])


def _binding(variable: str, value: Any, target: Target, attribute: str = "") -> str:
    """Source that binds the user's own object to a variable."""
    if isinstance(value, RFunction):
        return (
            f"from ridgecheck.candidates.r_code import from_r\n{variable} = "
            f"from_r{target.location!r}"
        )
    if isinstance(target.subject, str) and target.subject not in BUILT_IN:
        home, name = target.location
        lines = _import_lines(home, name.split(".")[0])
        in_candidate = attribute and isinstance(_lookup(home, name), Candidate)
        expression = f"{name}.{attribute}" if in_candidate else name
        return "\n".join([*lines, *[f"{variable} = {expression}"] * (expression != variable)])
    home, name = getattr(value, "__module__", ""), getattr(value, "__qualname__", "")
    if home != "__main__" and _lookup(home, name) is value and name.isidentifier():
        file = getattr(sys.modules[home], "__file__", None)
        lines = _import_lines(file if file and not is_installed(file) else home, name)
        return "\n".join([*lines, *[f"{variable} = {name}"] * (name != variable)])
    kind = value if isclass(value) else type(value)
    if hasattr(value, "get_params") and kind.__module__ != "__main__":
        return f"from {kind.__module__} import {kind.__name__}\n{variable} = {value!r}"
    with suppress(LookupError, SyntaxError):
        if isfunction(value) or isclass(value):
            own = value.__name__
            return "\n".join(
                [*_definition(value, set()), *[f"{variable} = {own}"] * (own != variable)]
            )
    return f"# Define {variable} here: it was passed as an object that cannot be imported."


def _lookup(home: str, name: str) -> Any:
    module = import_name(Path(home).expanduser().resolve())[1] if is_file(home) else home
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return found


def _import_lines(home: str, name: str) -> list[str]:
    """Paths are relative, so that they hold in another copy of the folder."""
    if not is_file(home):
        return [f"from {home} import {name}"]
    path = Path(home).expanduser().resolve()
    root, module = import_name(path)
    folders = dict.fromkeys(map(_from_here, [root, path.parent, *project_folders(path)]))
    search = [f"import sys; sys.path[:0] = {list(folders)!r}"] * (list(folders) != ["."])
    if (
        path.stem.isidentifier()
        and not any(map(iskeyword, module.split(".")))
        and path.suffix == ".py"
    ):
        return [*search, f"from {module} import {name}"]
    return [*search, f"import runpy; {name} = runpy.run_path({_from_here(path)!r})[{name!r}]"]


def _from_here(path: Path) -> str:
    is_near = path.is_relative_to(Path.cwd()) or Path.cwd().is_relative_to(path)
    return os.path.relpath(path) if is_near else str(path)


def command_line_name(subject: Any) -> str:
    """The TARGET of an object that was passed in Python; "" if it has none."""
    part = next(iter(subject.operations.values())) if isinstance(subject, Candidate) else subject
    module = sys.modules.get(getattr(part, "__module__", ""))
    file = getattr(module, "__file__", None)
    name = (
        next((key for key, value in vars(module).items() if value is subject), "") if module else ""
    )
    if not (module and file and name):
        return ""
    return f"{module.__name__ if is_installed(file) else _from_here(Path(file).resolve())}:{name}"


def _definition(value: Any, seen: set[str]) -> list[str]:
    """The source of a function or a class that cannot be imported, as in a notebook, after that of
    the names which it uses. Raises LookupError if that cannot be had."""
    members = [value] if isfunction(value) else list(filter(isfunction, vars(value).values()))
    try:
        text = dedent(getsource(value))
    except (OSError, TypeError):
        raise LookupError from None
    if not value.__name__.isidentifier() or any(
        set(each.__code__.co_freevars) - {"__class__"} for each in members
    ):
        raise LookupError
    lines, known = [], members[0].__globals__ if members else {}
    seen.add(value.__name__)
    for name in dict.fromkeys(
        node.id for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Name)
    ):
        if (
            name in seen
            or name not in known
            or any(name in each.__code__.co_varnames for each in members)
        ):
            continue
        seen.add(name)
        used = known[name]
        home, own = getattr(used, "__module__", "__main__"), getattr(used, "__name__", "")
        if ismodule(used):
            lines.append(f"import {own}" + f" as {name}" * (own != name))
        elif isinstance(used, int | float | None):
            lines.append(f"{name} = {used!r}")
        elif home != "__main__" and _lookup(home, own) is used:
            lines.append(f"from {home} import {own}" + f" as {name}" * (own != name))
        elif isfunction(used) or isclass(used):
            lines += _definition(used, seen)
        else:  # it may hold the user's data
            raise LookupError
    return [*lines, "", text]
