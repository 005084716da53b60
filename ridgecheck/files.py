"""Writing files whole, and reading the versioned ones back."""

import fcntl
import json
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from ridgecheck.errors import UsageError

# Of saved cases and baselines. Every earlier version is still read.
NEWEST_VERSION = 2
# How each kind of report begins, in this and in earlier versions.
_REPORT_OPENINGS = re.compile(
    r"""\{\s*"schema": \d+,\s*"(candidate|machine)":"""
    r"""|<\?xml[^>]*>\s*<testsuites>\s*<testsuite name="ridgecheck """
    r"""|<!doctype html>.*<title>"""
    r"""((PASSED|FAILED|INCOMPLETE|OTHER OBJECTIVE|UNDECLARED TOLERANCE): |ridgecheck bench<)""",
    re.DOTALL,
)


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
            if path.exists():
                shutil.copymode(path, draft)
                with suppress(PermissionError):  # only root may give a file away
                    os.chown(draft, path.stat().st_uid, path.stat().st_gid)
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None


def require_replaceable(files: Iterable[str | Path]) -> None:
    """A report replaces only an earlier report or an empty file."""
    taken = set()
    for file in files:
        path = Path(file).resolve()
        cause = "is already used in this command" if path in taken else ""
        with suppress(OSError):  # what cannot be read is met again when it is written
            if path.is_dir():
                cause = "is a folder"
            elif path.is_file():
                with path.open(errors="replace") as opened:
                    opening = opened.read(1000)
                if opening and not _REPORT_OPENINGS.match(opening):
                    cause = "is not a report that ridgecheck wrote, so it is not replaced"
        if cause:
            raise UsageError(f"{file} {cause}. Give the report a file of its own.")
        taken.add(path)


def write_reports(reports: Mapping[str, Callable[[], str]]) -> None:
    """Write all that can be written, and then say what could not. "-" is standard output."""
    errors = []
    for file, content in reports.items():
        try:
            if file == "-":
                print(content(), end="")
            else:
                require_replaceable([file])  # again, since the run has taken time
                write_atomically(Path(file), content())
        except UsageError as error:
            errors.append(str(error))
    if errors:
        raise UsageError("\n".join(errors))


@contextmanager
def exclusively(path: Path) -> Iterator[None]:
    """Let one process at a time read, change and write a file.

    The lock is on the folder, since the file is replaced and a lock file would be left behind.
    """
    folder = path.resolve().parent
    try:
        folder.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY)
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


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
    if document.get("version") not in range(1, NEWEST_VERSION + 1):
        raise UsageError(
            f"{path} has format version {document.get('version')}, and this ridgecheck reads "
            f"up to version {NEWEST_VERSION}. Upgrade ridgecheck."
        )
    return document
