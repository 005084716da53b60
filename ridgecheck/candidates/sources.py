"""Python source that defines an operation, so that a snippet runs without ridgecheck."""

import sys
from functools import partial
from inspect import getsource, isclass
from keyword import iskeyword
from pathlib import Path
from typing import Any

from ridgecheck.candidates.builtin import BUILT_IN
from ridgecheck.candidates.candidate import Candidate, Function
from ridgecheck.candidates.importing import import_name, is_file
from ridgecheck.candidates.loading import Target
from ridgecheck.candidates.program import Program
from ridgecheck.candidates.r_code import RFunction
from ridgecheck.operations import Operation
from ridgecheck.reading.reading import Reading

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
        return f"from {home} import {name}" + f" as {variable}" * (name != variable)
    kind = value if isclass(value) else type(value)
    if hasattr(value, "get_params") and kind.__module__ != "__main__":
        return f"from {kind.__module__} import {kind.__name__}\n{variable} = {value!r}"
    return f"# Define {variable} here: it was passed as an object that cannot be imported."


def _lookup(home: str, name: str) -> Any:
    module = import_name(Path(home).expanduser().resolve())[1] if is_file(home) else home
    found: Any = sys.modules.get(module)
    for part in name.split("."):
        found = getattr(found, part, None)
    return found


def _import_lines(home: str, name: str) -> list[str]:
    if not is_file(home):
        return [f"from {home} import {name}"]
    folder = Path(home).expanduser().parent
    root, module = import_name(Path(home).expanduser().resolve())
    search = [f"import sys; sys.path.insert(0, {str(folder)!r})"] * (folder != Path())
    if "." in module:
        search.append(f"import sys; sys.path.insert(0, {str(root)!r})")
    if all(part.isidentifier() and not iskeyword(part) for part in module.split(".")):
        return [*search, f"from {module} import {name}"]
    return [*search, f"import runpy; {name} = runpy.run_path({home!r})[{name!r}]"]
