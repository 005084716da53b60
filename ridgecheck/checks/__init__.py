"""The catalogue of checks, shared by the command line, pytest and `check()`."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

from ridgecheck.checks import agreement, contract, conventions, fitting, paths, validation
from ridgecheck.checks.model import CATALOGUE, Check
from ridgecheck.errors import UsageError
from ridgecheck.problems.problem import OPERATIONS

# Importing a topic adds its checks to the catalogue.
TOPICS = (contract, fitting, conventions, paths, validation, agreement)


def catalogue() -> list[Check]:
    """Every check, by operation, and within one from the contract to the identities."""

    def position(check: Check) -> tuple[int, int]:
        topic = [topic.__name__ for topic in TOPICS].index(check.run.__module__)
        return OPERATIONS.index(check.operation), topic

    return sorted(CATALOGUE.values(), key=position)


def select(operations: Sequence[str], only: Sequence[str] = ()) -> list[Check]:
    """The checks of some operations that match any glob, by full name or by either half."""
    checks = [check for check in catalogue() if check.operation in operations]

    def matches(check: Check, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (check.name, *check.name.split(".")))

    for pattern in only:
        if not any(matches(check, pattern) for check in checks):
            raise UsageError(
                f"No check of {', '.join(operations)} matches {pattern!r}. See `ridgecheck list`."
            )
    return [check for check in checks if not only or any(matches(check, glob) for glob in only)]
