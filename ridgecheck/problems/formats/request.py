"""What the user asks to be read, and which columns or arrays those words stand for."""

import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import NamedTuple
from unicodedata import normalize

from ridgecheck.errors import UsageError

# pandas writes its index without a name, and reads that back as "Unnamed: 0".
UNNAMED = re.compile(r"\s*(Unnamed: \d+(\.\d+)?)?\s*")
NUMBERS = re.compile(r"(\d{1,9})(?:-(\d{1,9}))?")


class Columns(NamedTuple):
    """Positions in a table."""

    features: list[int]
    targets: list[int]
    unnamed: list[int]  # harmless while they stay empty


class Request(NamedTuple):
    origin: str  # the file, or what stands for it in a message
    targets: tuple[str, ...]
    ignore: tuple[str, ...]
    require_few_enough: Callable[[int], None]  # entries, before they are read

    def require_target(self) -> None:
        if not self.targets:
            raise UsageError("Name the response column with --target COLUMN.")

    def columns(self, names: Sequence[str]) -> Columns:
        self.require_target()
        ignored = self.ignored(names)
        wanted = dict.fromkeys(at for each in self.targets for at in self.find(each, names))
        others = [at for at in range(len(names)) if at not in ignored and at not in wanted]
        columns = Columns(
            [at for at in others if not UNNAMED.fullmatch(names[at])],
            [at for at in wanted if at not in ignored],
            [at for at in others if UNNAMED.fullmatch(names[at])],
        )
        if not columns.targets:
            raise UsageError("--ignore leaves out the target. Give each column one role.")
        if not columns.features:
            raise UsageError(f"{self.origin} needs a named column besides the target.")
        return columns

    def ignored(self, names: Sequence[str]) -> set[int]:
        """A column without a name answers to its number, even if that is another's name."""
        unnamed = {str(at + 1): [at] for at, name in enumerate(names) if UNNAMED.fullmatch(name)}
        return {at for each in self.ignore for at in unnamed.get(each) or self.find(each, names)}

    def find(self, wanted: str, names: Sequence[str], kind: str = "column") -> list[int]:
        if len(same := named(wanted, names)) > 1:
            raise UsageError(
                f"{self.origin} has {len(same)} {kind}s named {wanted!r}. Rename all but one."
            )
        if found := matching(wanted, names, by_number=kind == "column"):
            return found
        if kind == "column" and NUMBERS.fullmatch(wanted):
            raise UsageError(
                f"{self.origin} has no column {wanted}. They are numbered from 1 to {len(names)}."
            )
        shown = get_close_matches(wanted, names[:2000]) or names[:8]
        raise UsageError(
            f"{self.origin} has no {kind} {wanted!r}. It has {', '.join(map(repr, shown))[:300]}."
        )

    def unnamed_column(self, at: int) -> UsageError:
        return UsageError(
            f"Column {at + 1} of {self.origin} has no name of its own, as row labels often do. "
            f"Name it, or leave it out with --ignore {at + 1}."
        )


def _plain(name: str) -> str:
    """numpy.savetxt starts its header with #."""
    return " ".join(normalize("NFKC", name).split()).casefold().removeprefix("#").strip()


def named(wanted: str, names: Sequence[str]) -> list[int]:
    """Exactly or, failing that, in any letter case."""
    found, plain = [at for at, name in enumerate(names) if name.strip() == wanted], _plain(wanted)
    return found or [at for at, name in enumerate(names) if plain and _plain(name) == plain]


def matching(wanted: str, names: Sequence[str], by_number: bool = True) -> list[int]:
    """A name, a list with commas, a number or a range from 1, or a pattern with * and ?."""
    if found := named(wanted, names):
        return found
    if "," in wanted:
        parts = [matching(part.strip(), names, by_number) for part in wanted.split(",")]
        return [at for part in parts for at in part] if all(parts) else []
    if numbers := NUMBERS.fullmatch(wanted):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        return list(range(first - 1, last)) if by_number and first and last <= len(names) else []
    if not {"*", "?"} & set(wanted):
        return []
    pattern = _plain(wanted).replace("[", "[[]")  # units in brackets are no character class
    return [at for at, name in enumerate(names) if fnmatchcase(_plain(name), pattern)]
