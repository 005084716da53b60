"""The options of a check, for the command line and for pytest. It imports nothing heavy.

Each is the keyword of `check` that has the same name.
"""

import shlex
from ast import literal_eval
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

Options: TypeAlias = dict[str, dict[str, Any]]  # by name, the keywords for argparse


def _accuracy(text: str) -> str | float:
    return text if text.isalpha() else float(text)


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _assignment(text: str) -> tuple[str, Any]:
    """A value that is no Python literal is a string."""
    name, value = text.split("=", 1)
    try:
        return name.strip(), literal_eval(value)
    except (ValueError, SyntaxError):
        return name.strip(), value


_assignment.__name__ = "NAME=VALUE"  # for argparse's message


def _option(metavar: str | None, help: str, **keywords: Any) -> dict[str, Any]:
    return {"help": help, **keywords} | ({"metavar": metavar} if metavar else {})


def _switch(help: str) -> dict[str, Any]:
    return _option(None, help, action="store_true")


CALLING: Options = {
    "exec": _option("COMMAND", "a program in any language, as the candidate"),
    "timeout": _option(
        "SECONDS", "the limit on each call (default: 60, and more for large problems)", type=float
    ),
}
ARGUMENTS: Options = {
    "with_": _option(
        "NAME=VALUE",
        "a value for another parameter of the function or constructor; may be repeated",
        type=_assignment,
        action="append",
    ),
    "device": _option("NAME", "where tensors are put, such as cuda"),
}
OPERATION: Options = {
    "operation": _option(
        "NAME", "what a function computes, such as loo or path (default: worked out)"
    ),
}
DECLARATION: Options = {
    "intercept": _option(
        None,
        "how it treats the intercept; first or last if its caller adds a column of ones there",
        choices=["none", "free", "penalized", "shrunk", "first", "last"],
    ),
    "penalty": _option("FORMULA", "what its lam means: sum, mean, squared, or the like of 2*n*lam"),
    "standardize": _option(
        None, "how it scales the columns", choices=["none", "population", "sample", "rms"]
    ),
    "criterion": _option(None, "what its choice of penalty minimises", choices=["loo", "gcv"]),
    "accuracy": _option(
        "GRADE",
        "textbook (default), direct, stable, or an iterative solver's tolerance such as 1e-4",
        type=_accuracy,
    ),
    "precision": _option(
        None, "demand this precision (default: that of its results)", choices=["float32", "float64"]
    ),
    "supports": _option(
        "NAME,...", "capabilities to check too, such as multi_target,float32,sparse", type=_names
    ),
}
SEARCH: Options = {
    "profile": _option(None, "how hard to search", choices=["quick", "default", "thorough"]),
    "seed": _option("N", "other problems (default: 0)", type=int),
    "only": _option("GLOB", "run only these checks; may be repeated", action="append"),
    "jobs": _option("N", "processes (default: the cores)", type=int),
}
OWN_DATA: Options = {
    "data": _option("FILE", "judge on this CSV, Excel, Parquet, NumPy, .mat or HDF5 file instead"),
    "target": _option(
        "COLUMN",
        "the response in that file; for many, repeat it or give a pattern such as 'voxel*'",
        action="append",
    ),
    "ignore": _option("COLUMN", "leave out a column, by name or number", action="append"),
    "lam": _option(
        "VALUE",
        "a penalty that matters, in place of the usual range; may be repeated",
        type=float,
        action="append",
    ),
    "digits": _option("N", "demand this many right digits", type=float),
    "show_data": _switch("let reports and saved cases hold your values"),
}
FILES: Options = {
    "cases": _option("DIR", "where to save cases (default: your cache folder)"),
    "baseline": _option("FILE", "fail only on what this file does not hold"),
    "update_baseline": _switch("record this run in the baseline"),
}
OF_TARGET = ARGUMENTS | OPERATION | DECLARATION
OF_CHECK = CALLING | OF_TARGET | SEARCH | OWN_DATA | FILES


def flag(name: str, prefix: str = "") -> str:
    return f"--{prefix}{name.rstrip('_').replace('_', '-')}"


def flags(values: Mapping[str, Any]) -> str:
    """As they are written on a command line."""
    return " ".join(f"{flag(name)} {shlex.quote(str(value))}" for name, value in values.items())


def given(namespace: object, names: Iterable[str], prefix: str = "") -> dict[str, Any]:
    """The options that the user set."""
    values = {name: getattr(namespace, prefix + name, None) for name in names}
    return {name: value for name, value in values.items() if value is not None}
