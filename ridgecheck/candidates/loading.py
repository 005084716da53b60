"""From what the user names to a Candidate."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import reduce
from typing import Any

from ridgecheck.candidates.builtin import BUILT_IN, built_in
from ridgecheck.candidates.candidate import Candidate
from ridgecheck.candidates.importing import defined_names, existing, import_target
from ridgecheck.candidates.program import described, from_program, split_command
from ridgecheck.candidates.r_code import from_r
from ridgecheck.errors import UsageError
from ridgecheck.operations import Operation, named
from ridgecheck.reading.proposing import PLACES
from ridgecheck.reading.reading import Reading
from ridgecheck.reading.sites import is_model


@dataclass(frozen=True)
class Target:
    """A candidate, and any fields of its declaration that the user overrides."""

    subject: Any  # a TARGET string, a command, a function, a Candidate or an estimator
    is_command: bool = False
    operation: Operation | None = None  # what a function computes, if the user has said
    overrides: Mapping[str, Any] = field(default_factory=dict)
    given: Mapping[str, Any] = field(default_factory=dict)  # values of its other parameters
    device: str | None = None
    reading: Reading | None = None  # once that is settled, so that every process has the same
    pinned: str = ""  # the key of the reading that a baseline demands
    is_followed: bool = False  # every call is traced, to learn which of its lines never run

    @classmethod
    def of(
        cls,
        subject: Any,
        is_command: bool = False,
        operation: str | None = None,
        with_: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
        device: str | None = None,
        **fields: Any,
    ) -> "Target":
        """From the user's options. A field that is None is left as the candidate declares it."""
        if isinstance(subject, Target):
            return subject
        overrides = {name: value for name, value in fields.items() if value is not None}
        wanted = named(operation) if operation else None
        return cls(subject, is_command, wanted, {}, dict(with_ or ()), device).declaring(overrides)

    def declaring(self, fields: Mapping[str, Any]) -> "Target":
        overrides = {**self.overrides, **fields}
        if overrides.get("standardize") == "none":
            overrides["standardize"] = None
        return replace(self, overrides=overrides)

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


def find(target: Target) -> Any:
    """A Candidate, or else a function, a class or an instance that has yet to be read."""
    found = _find(target) if isinstance(target.subject, str) else target.subject
    if isinstance(found, Candidate):
        if target.given or target.device or target.overrides.get("intercept") in PLACES:
            raise UsageError(
                f"{target.name} declares its own calls, so --with, --device and a column of ones "
                "do not apply. Name the function itself."
            )
    elif not (callable(found) or is_model(found)):
        raise UsageError(
            f"{target.name} is of type {type(found).__name__}. "
            "Name a function, a Candidate or an estimator."
        )
    return found


def as_candidate(found: Any, target: Target, reading: Reading | None) -> Candidate:
    if reading:
        found = Candidate(
            operations=reading.functions(found, target.given),
            intercept=reading.intercept,
            supports={
                name for each in reading.adapters for name in each.capabilities & reading.supports
            },
        )
    fields = {
        **target.overrides,
        "supports": {*found.supports, *target.overrides.get("supports", ())},
    }
    if fields.get("intercept") in PLACES:
        fields["intercept"] = "free"
    candidate: Candidate = replace(found, **fields)
    return candidate


def _find(target: Target) -> Any:
    if target.is_command:
        return from_program(*described(split_command(target.subject)))
    if target.subject in BUILT_IN:
        return built_in(target.subject)
    home, name = target.location
    if home.lower().endswith(".r"):
        return from_r(existing(home), name)
    if ":" not in target.subject and not home.endswith(".py"):
        raise UsageError(
            f"There is no built-in candidate {home!r}{_suggest(home, list(BUILT_IN))} Write "
            "file.py:name or package.module:name, or see `ridgecheck list`."
        )
    if (
        ":" not in target.subject
        and not {"fit", "*"} & (held := defined_names(existing(home))).keys()
    ):
        listing = "".join(f"\n    {home}:{name}{rest}" for name, rest in held.items() if rest)
        raise UsageError(
            f"{home} has no `fit`. Put the solver's name after a colon."
            + f" It holds:{listing}" * bool(listing)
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
