"""Telling a table's header from the titles above it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ridgecheck.errors import UsageError
from ridgecheck.problems.formats.cells import number
from ridgecheck.problems.formats.request import Request, matching

HEADER_WITHIN_LINES = 50


class Line(NamedTuple):
    number: int
    cells: dict[str | None, Sequence[str]]  # under each separator that it might have


class Header(NamedTuple):
    line: int
    names: list[str]
    separator: str | None  # of the rows below
    lacks_first_name: bool  # the rows have one more cell, as R writes their labels
    names_target: bool
    fits: bool  # the next row is as wide, and has a number under the target

    @property
    def merit(self) -> tuple[bool, ...]:
        """A title may hold the target's name, but no numbers follow. It has spaces too."""
        return self.names_target, self.fits, self.separator != " ", not self.lacks_first_name


def find_header(lines: Iterable[Line], request: Request) -> Header:
    """`lines` are those that are not empty."""
    request.require_target()
    headers, top = list[Header](), list[Line]()
    for line in islice(lines, HEADER_WITHIN_LINES + 1):
        top.append(line)
        if len(top) > 1 and _is_numbers(top[-2]):
            break
    for line, below in zip(top, [*top[1:], None], strict=False):
        headers += _readings(line, below, request)
        if _is_numbers(line):
            break
    if not headers:
        raise UsageError(
            f"{request.origin} has no header with {request.targets[0]!r} and another column. "
            "Is it a table?"
        )
    best = max(headers, key=lambda each: (each.merit, sum(map(bool, each.names))))
    if not best.names_target and any(_is_numbers(each) for each in top if each.number <= best.line):
        raise UsageError(
            f"{request.origin} has numbers before any header. Add a line of column names."
        )
    return best


def _is_numbers(line: Line) -> bool:
    filled = ([cell for cell in cells if cell.strip()] for cells in line.cells.values())
    return any(len(cells) > 1 and None not in map(number, cells) for cells in filled)


def _trimmed(cells: Sequence[str]) -> list[str]:
    kept = list(cells)
    while kept and not kept[-1].strip():
        kept.pop()
    return kept


def _readings(line: Line, below: Line | None, request: Request) -> Iterator[Header]:
    by_number = not _is_numbers(line)
    for own, cells in line.cells.items():
        # numpy.savetxt writes "# " and then the header, whatever separates the numbers.
        is_comment = bool(cells) and cells[0].startswith("#")
        names = _trimmed(cells[1:] if own == " " and cells[:1] == ["#"] else cells)
        if sum(map(bool, map(str.strip, names))) < 2:
            continue
        for separator in dict.fromkeys([own, *line.cells] if is_comment else [own]):
            row = below.cells[separator] if below else []
            is_short = len(cells) + 1 == len(row) == len(_trimmed(row)) and len(cells) == len(names)
            full = [""] * is_short + names
            found = [matching(each, full, by_number) for each in request.targets]
            under = [at for each in found for at in each][:1] or range(len(full))
            fits = len(_trimmed(row)) <= len(full) <= len(row) and any(
                number(row[at]) is not None for at in under
            )
            if fits or separator == own:
                yield Header(line.number, full, separator, is_short, any(found), fits)
