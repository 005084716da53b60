"""From what the user names to a Candidate."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import reduce
from types import ModuleType
from typing import Any

from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.estimators import from_estimator
from ridgecheck.candidates.importing import existing, import_target
from ridgecheck.candidates.program import from_program, r_command, split_command
from ridgecheck.errors import UsageError
from ridgecheck.operations import FIT, Operation, named


@dataclass(frozen=True)
class Target:
    """A candidate, and any fields of its declaration that the user overrides."""

    subject: Any  # a TARGET string, a command, a function, a Candidate or an estimator
    is_command: bool = False
    operation: Operation = FIT  # what a bare function computes
    overrides: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(
        cls, subject: Any, is_command: bool = False, operation: str = "fit", **fields: Any
    ) -> "Target":
        """From the user's options. A field that is None is left as the candidate declares it."""
        if isinstance(subject, Target):
            return subject
        overrides = {name: value for name, value in fields.items() if value is not None}
        if overrides.get("standardize") == "none":
            overrides["standardize"] = None
        return cls(subject, is_command, named(operation), overrides)

    @property
    def name(self) -> str:
        if isinstance(self.subject, str):
            return self.subject
        subject = self.subject
        if isinstance(subject, Candidate):
            if subject.name:
                return subject.name
            subject = next(iter(subject.operations.values()))
        subject = getattr(subject, "func", subject)
        return str(getattr(subject, "__name__", type(subject).__name__))

    @property
    def location(self) -> tuple[str, str]:
        """The file or module, and the name within it."""
        home, _, name = self.subject.rpartition(":")
        return (home, name) if home else (name, "fit")


def load(target: Target) -> Candidate:
    found = _find(target) if isinstance(target.subject, str) else target.subject
    if not isinstance(found, Candidate):
        if callable(getattr(found, "fit", None)) and not isinstance(found, ModuleType):
            found = from_estimator(found)
        elif callable(found):
            found = Candidate(operations={target.operation.name: found})
        else:
            raise UsageError(
                f"{target.name} is of type {type(found).__name__}. "
                "Name a function, a Candidate or an estimator."
            )
    supports = {*found.supports, *target.overrides.get("supports", ())}
    candidate: Candidate = replace(found, **{**target.overrides, "supports": supports})
    return candidate


def _find(target: Target) -> Any:
    if target.is_command:
        return from_program(split_command(target.subject))
    if target.subject in BUILT_IN:
        return built_in(target.subject)
    home, name = target.location
    if home.lower().endswith(".r"):
        return from_program(r_command(existing(home), name, target.operation.name))
    if ":" not in target.subject and not home.endswith(".py"):
        raise UsageError(
            f"There is no built-in candidate {home!r}{_suggest(home, list(BUILT_IN))} Write "
            "file.py:name or package.module:name, or see `ridgecheck list`."
        )
    module = import_target(home)
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        names = [key for key in vars(module) if not key.startswith("_")]
        raise UsageError(
            f"{home} has no name {name!r}{_suggest(name, names)} "
            "Put the solver's name after the colon."
        ) from None


def _suggest(name: str, known: list[str]) -> str:
    close = get_close_matches(name, known, n=3)
    return f"; did you mean {' or '.join(close)}?" if close else "."
