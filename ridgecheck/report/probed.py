"""What `probe` returns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ridgecheck.explain.diagnosis import declaration_fields
from ridgecheck.explain.probing import Match
from ridgecheck.operations import Operation
from ridgecheck.options import flags
from ridgecheck.printable import plain

_USUAL = {"penalty": "sum", "standardize": "none", "criterion": "loo"}


@dataclass(frozen=True, repr=False)
class Probed:
    """It is true if an objective was found. `options` are the keywords that declare it to
    `check`."""

    name: str
    sources: Mapping[Operation, str]
    match: Match | None = None
    tolerance: float = 0.0

    @property
    def objective(self) -> str | None:
        return str(self.match.convention) if self.match else None

    @property
    def options(self) -> dict[str, Any]:
        fields = self.match.convention.declaration() if self.match else {}
        declared = {name: text for name, text in fields.items() if _USUAL.get(name) != text}
        return declared | ({"accuracy": self.tolerance} if self.tolerance else {})

    @property
    def flags(self) -> str:
        return flags(self.options)

    def __bool__(self) -> bool:
        return self.match is not None

    def __repr__(self) -> str:
        if not self.match:
            return plain(
                f"{self.name} solves no known ridge objective. `ridgecheck check` shows where."
            )
        fields = [f"{each}={_expression(each.name, text)}" for each, text in self.sources.items()]
        lines = [
            f"{self.name} minimises {self.objective}.",
            f"Its answers agree with that to {max(self.match.error, 1e-16):.0e}. To declare it:",
            "",
            f"    {self.flags}",
            "  or",
            f"    Candidate({', '.join(fields + declaration_fields(self.options))})",
        ]
        return plain("\n".join(lines))


def _expression(operation: str, source: str) -> str:
    """How the user's own code names an operation; an adapter has no such name."""
    last = source.splitlines()[-1]
    if (
        "partial(" in source
        or f"\ndef {operation}(" in source
        or source.startswith(("\ndef", "from functools"))
    ):
        return "..."
    return last.removeprefix(f"{operation} = ") if last.startswith(f"{operation} = ") else operation
