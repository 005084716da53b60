"""Saved cases: a problem, the check that it broke, and how the candidate was declared."""

import json
import os
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from ridgecheck import options
from ridgecheck.candidates.marshalling import lay_out
from ridgecheck.errors import UsageError
from ridgecheck.files import cache_folder, read_versioned, write_atomically
from ridgecheck.operations import LAWS
from ridgecheck.problems.own_data import Table, read_data
from ridgecheck.problems.patterns import recognised
from ridgecheck.problems.problem import Problem
from ridgecheck.report import storage
from ridgecheck.results import Finding, Results
from ridgecheck.search.own_table import Posing

TOKEN = "case:"
MOST_TOKEN_BYTES = 2**24


@dataclass(frozen=True)
class SavedCase:
    """A case on the user's data is saved as a reference to their file, without its values."""

    check: str
    problem: Problem
    overrides: Mapping[str, Any]
    digits: float | None = None  # demanded, if it was found on the user's data
    reference: tuple[Table, Posing] | None = None
    is_private: bool = False  # it was read from such a reference

    @classmethod
    def of(cls, check: str, problem: Problem, results: Results, **overrides: Any) -> Self:
        given = {**results.target.overrides, **overrides}
        if "supports" in given:
            given["supports"] = sorted(given["supports"])
        storable = {key: value for key, value in given.items() if not callable(value)}
        return cls(check, problem, storable, results.declaration.digits)

    @classmethod
    def of_finding(cls, finding: Finding, results: Results) -> Self | None:
        """None if the data are private, and did not come from a file."""
        case, data = cls.of(finding.check, finding.problem, results), results.plan.data
        if not (data and finding.posing and finding.is_private):
            return case
        return replace(case, reference=(data.table, finding.posing)) if data.table.source else None

    def document(self, folder: Path) -> dict[str, Any]:
        """For a file in that folder. It has the earliest version that can hold it."""
        document = {"format": "ridgecheck case", "version": 1, "check": self.check}
        document |= {"overrides": dict(self.overrides)} | (
            {} if self.digits is None else {"digits": self.digits}
        )
        if self.reference is None:
            return document | {"problem": storage.encode(self.problem)}
        table, posing = self.reference
        assert table.source
        file = os.path.relpath(table.source.path.resolve(), folder.resolve())
        data = {"file": file, "target": table.source.target, "ignore": table.source.ignore}
        return document | {
            "version": 2,
            "data": data | {"digest": table.digest()},
            "posing": posing._asdict(),
        }

    @classmethod
    def parse(cls, document: Mapping[str, Any], source: Path) -> Self:
        with _undamaged(source):
            operation, overrides = LAWS[document["check"]].operation, dict(document["overrides"])
            if unknown := overrides.keys() - options.DECLARATION.keys():
                raise KeyError(*unknown)
            if "data" in document:
                table = _table(document["data"], source).in_precision(overrides.get("precision"))
                problem = Posing(**document["posing"]).problem(operation, table)
            else:
                problem = storage.decode(document["problem"])
            if operation is not problem.operation:
                raise ValueError("its check and its problem are of different operations")
            digits = document.get("digits")
            return cls(
                document["check"],
                problem,
                overrides,
                None if digits is None else float(digits),
                is_private="data" in document,
            )

    @classmethod
    def read(cls, path: Path) -> list[Self]:
        """The case in a file or in a token, or all those in a baseline."""
        if (text := str(path)).startswith(TOKEN):
            with _undamaged(source := Path("the command")):
                packed = urlsafe_b64decode(text.removeprefix(TOKEN) + "==")
                document = json.loads(zlib.decompressobj().decompress(packed, MOST_TOKEN_BYTES))
            return [cls.parse(document, source)]
        document = read_versioned(path, "case", "baseline")
        with _undamaged(path):
            saved = [case for entry in document.get("known", ()) for case in entry["saved_cases"]]
        return [cls.parse(case, path) for case in (saved if "known" in document else [document])]

    def token(self) -> str:
        """The whole case as one word, which stands for a file on a command line."""
        document = self.document(Path())
        del document["format"], document["version"]
        for name, value in self.problem.inputs().items():
            if isinstance(value, np.ndarray) and (pattern := recognised(value)):
                fields = pattern._asdict()
                document["problem"][name] = {"pattern": fields.pop("name"), **fields}
        packed = zlib.compress(json.dumps(document, separators=(",", ":")).encode(), 9)
        return TOKEN + urlsafe_b64encode(packed).decode().rstrip("=")

    def save(self, folder: Path) -> Path:
        grade = self.overrides.get("accuracy", "")
        path = folder / f"{self.check}-{self.problem.digest()}{grade and f'-{grade}'}.json"
        write_atomically(path, json.dumps(self.document(folder)) + "\n")
        return path


@contextmanager
def _undamaged(source: Path) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, zlib.error) as error:
        raise UsageError(
            f"A case in {source} is damaged ({error!r}). Restore the file, or save it again."
        ) from None


def _table(reference: Mapping[str, Any], source: Path) -> Table:
    path = Path(os.path.normpath(source.resolve().parent / reference["file"]))
    table = read_data(path, reference["target"], reference["ignore"])
    if table.digest() != reference["digest"]:
        raise UsageError(f"{path} has changed since {source} was saved. Run the check on it again.")
    return table


def load_case(path: str | PathLike[str]) -> dict[str, Any]:
    """The arguments of a saved case by name, as a candidate receives them."""
    return lay_out(SavedCase.read(Path(path))[0].problem)


def save_cases(results: Results, folder: Path | None) -> None:
    """By default in the user's cache, so that nothing is left in the working folder."""
    chosen = folder or cache_folder() / "cases"
    try:
        for finding in results.findings:
            if case := SavedCase.of_finding(finding, results):
                finding.case_file = case.save(chosen)
        for loss in [
            *results.shortfalls,
            *filter(None, (each.witness for each in results.weaknesses)),
        ]:
            check = f"{loss.problem.operation}.matches_oracle"
            loss.case_file = SavedCase.of(
                check, loss.problem, results, accuracy=loss.missed.label
            ).save(chosen)
    except UsageError as error:  # a full or read-only disk must not cost the verdict
        results.notes += (f"The cases were not saved. {error}",)
