"""Property-based verification and benchmarks for ridge regression."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ridgecheck import oracle, reference, testing
    from ridgecheck.api import check, probe
    from ridgecheck.candidates.candidate import Candidate
    from ridgecheck.errors import UsageError
    from ridgecheck.insides import locals_of, with_penalty
    from ridgecheck.report import Report
    from ridgecheck.report.saved_cases import load_case
    from ridgecheck.scores import require_score

__version__ = "0.2.0"
__all__ = [
    "Candidate",
    "Report",
    "UsageError",
    "check",
    "load_case",
    "locals_of",
    "oracle",
    "probe",
    "reference",
    "require_score",
    "testing",
    "with_penalty",
]

_HOMES = {
    "Candidate": "candidates.candidate",
    "Report": "report",
    "UsageError": "errors",
    "check": "api",
    "probe": "api",
    "load_case": "report.saved_cases",
    "locals_of": "insides",
    "require_score": "scores",
    "with_penalty": "insides",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `ridgecheck --help` and a candidate's process start at once."""
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
