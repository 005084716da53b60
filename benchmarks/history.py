"""Running today's workloads on any commit, including one that lacks what they call."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType

import ridgecheck

CHECKOUT = Path(__file__).resolve().parent.parent


def use_workloads_of_checkout() -> None:
    """Take `ridgecheck.bench` from the checkout, and the rest from the commit that asv installed.

    Otherwise each commit would bring its own workloads, and its times could not be compared.
    """
    _import_or_empty("bench").__path__ = [str(CHECKOUT / "ridgecheck" / "bench")]
    _import_or_empty("reference")
    _import_or_empty("oracle")


@contextmanager
def skipped_if_absent() -> Iterator[None]:
    """Turn a missing module or function of ridgecheck into asv's signal to skip."""
    try:
        yield
    except ImportError as error:
        if not str(error.name).startswith("ridgecheck"):
            raise
        raise NotImplementedError(str(error)) from error
    except AttributeError as error:
        if not getattr(error.obj, "__name__", "").startswith("ridgecheck"):
            raise
        raise NotImplementedError(str(error)) from error


def _import_or_empty(part: str) -> ModuleType:
    name = f"ridgecheck.{part}"
    try:
        with skipped_if_absent():
            return import_module(name)
    except NotImplementedError:
        module = sys.modules[name] = ModuleType(name)
        setattr(ridgecheck, part, module)
        return module
