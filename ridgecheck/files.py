"""Writing files whole, and reading the versioned ones back."""

import json
import os
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ridgecheck.errors import UsageError

# Of saved cases and baselines. A later one must come with a migration from this one.
FORMAT_VERSION = 1


def cache_folder() -> Path:
    return user_cache_path("ridgecheck")


def write_atomically(path: Path, text: str) -> None:
    """Replace a file in one step, so that an interruption leaves the old content."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            path.write_text(text, encoding="utf-8")
            return
        path = path.resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f".{path.name}.{os.getpid()}.tmp")
        try:
            draft.write_text(text, encoding="utf-8", errors="backslashreplace")
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def read_versioned(path: Path, *kinds: str) -> dict[str, Any]:
    """Read a JSON file that ridgecheck wrote, refusing other kinds and later versions."""
    kind = " or ".join(kinds)
    try:
        document = json.loads(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read the {kind} {path}: {error.strerror}.") from None
    except ValueError as error:
        raise UsageError(f"{path} is not a ridgecheck {kind}: it is not JSON ({error}).") from None
    formats = [f"ridgecheck {each}" for each in kinds]
    if not isinstance(document, dict) or document.get("format") not in formats:
        raise UsageError(f"{path} is not a ridgecheck {kind}. Give a file that ridgecheck wrote.")
    if document.get("version") != FORMAT_VERSION:
        raise UsageError(
            f"{path} has format version {document.get('version')}, and this ridgecheck reads "
            f"version {FORMAT_VERSION}. Upgrade ridgecheck."
        )
    return document
