"""Naming the line: what failing calls run, or compare, that passing calls do not."""

import re
from collections import Counter
from collections.abc import Sequence
from linecache import getline
from pathlib import Path
from typing import NamedTuple

from ridgecheck.candidates.solver import Solver
from ridgecheck.problems.problem import Problem
from ridgecheck.watching.own_code import Line, Statement
from ridgecheck.watching.tracer import Reach

# A suspect is met in at least this share of the failing calls, and at most that of the passing.
LEAST_FAILING, MOST_PASSING = 0.85, 0.4
MOST_SUSPECTS = 8
MOST_CALLS, MOST_LARGE_CALLS, LARGE_SIDE = 16, 3, 500
NO_CONTRAST = (
    "no line stands out: the calls that fail run the same lines as those that pass, so the fault "
    "is in code that runs on every call"
)
NO_PASSING_CALL = (
    "no line stands out: it fails on every call, so the fault is in code that always runs"
)
# Among the lines of one branch, a fault is likelier where these are.
TELLTALES = {
    r"(?<![\w.])(\d+\.\d*|\d*\.\d+|\d+e-?\d+|[2-9]|\d\d+)(?![\w.])": 1.0,
    r"float(16|32)|\bhalf\b|round|astype|\bint\(": 2.0,
    r"choice|permutation|shuffle|unique|randomized|svds|\bcg\b|lsqr|max_?iter|tol\b|rcond": 1.5,
    r"\[[^\]]*:[^\]]*\w[^\]]*\]|\b(min|max|minimum|maximum|clip|where|diag)\(|//": 1.0,
    r"range\(.*[-+/]": 1.5,
    r"\b(lam\w*|alpha|l2|reg\w*|penalty)\b": 1.0,
    r"^[\w, ]+ = (\w+\.)?(zeros|empty)(_like)?\(|^return \w+$|\.shape$|default_rng": -2.0,
}


class Suspect(NamedTuple):
    line: Line
    text: str


class Footprint(NamedTuple):
    statements: set[Statement]
    entered: set[Statement]  # all those of the functions that it ran
    turns: set[tuple[Line, int, int, int]]  # the way that each condition went

    @classmethod
    def of(cls, solver: Solver, problem: Problem) -> "Footprint | None":
        if not (sighting := solver.watch(problem).sighting) or not sighting.lines:
            return None
        turns = {
            (site.line, site.number, site.entry, sign)
            for site, gauge in sighting.gauges.items()
            for sign in gauge.signs
        }
        reach = Reach.of(sighting.lines)
        return cls(reach.ran, reach.statements, turns)


class Blame(NamedTuple):
    suspects: Sequence[Suspect] = ()
    remark: str = ""  # why there are none
    mark: object = None  # the likeliest statement or turn

    def is_in(self, footprint: Footprint | None) -> bool:
        return not footprint or self.mark in footprint.statements | footprint.turns


def contrast(
    solver: Solver, failing: Sequence[Problem], passing: Sequence[Problem], hint: str
) -> Blame:
    """`hint` is a pattern that the cause of the failure, if it is known, suggests."""
    bad, good = (
        list(filter(None, (Footprint.of(solver, each) for each in _some(problems))))
        for problems in (failing, passing)
    )
    if not bad:  # it is not Python, or not the user's
        return Blame()
    if not good:
        return Blame(remark=NO_PASSING_CALL)
    fails, passes = (
        Counter[object](mark for each in group for mark in (*each.statements, *each.turns))
        for group in (bad, good)
    )
    usual = {each.text for footprint in good for each in footprint.statements}
    entered = {each for footprint in good for each in footprint.entered}
    ranked = []
    for mark, count in fails.items():
        if count >= LEAST_FAILING * len(bad) and passes[mark] <= MOST_PASSING * len(good):
            is_statement = isinstance(mark, Statement)
            line: Line = mark[0]  # type: ignore[index]
            text = mark.text if isinstance(mark, Statement) else getline(*line).strip()
            is_guard = not is_statement and re.match(r"(el)?if\b|while\b", text)
            score = round(count / len(bad) - passes[mark] / len(good), 1)
            # The branch itself comes before a helper that only it calls.
            suspicion = _suspicion(text, usual, hint) + 1.5 * (mark in entered)
            order = -score, bool(is_guard), not is_statement, -suspicion, line
            ranked.append((order, Suspect(line, text), mark))
    ranked.sort(key=lambda each: each[0])
    suspects = {suspect.line: suspect for _, suspect, _ in reversed(ranked)}
    lines = list(dict.fromkeys(suspect.line for _, suspect, _ in ranked))[:MOST_SUSPECTS]
    if not lines:
        return Blame(remark=NO_CONTRAST)
    return Blame([suspects[line] for line in lines], mark=ranked[0][2])


def in_the_trace(trace: str, own: Sequence[Statement]) -> Blame:
    """The candidate's own frames in a traceback, from the innermost."""
    frames = re.findall(r'File "(.+)", line (\d+)', trace)
    frames = frames if "most recent call first" in trace else frames[::-1]
    files = {each.start.file for each in own}
    lines = dict.fromkeys(Line(file, int(number)) for file, number in frames if file in files)
    return Blame([Suspect(line, getline(*line).strip()) for line in lines])


def _suspicion(text: str, usual: set[str], hint: str) -> float:
    code = text.partition("#")[0].strip()
    telltales = sum(weight for pattern, weight in TELLTALES.items() if re.search(pattern, code))
    return telltales + 3 * bool(hint and re.search(hint, code)) - 5 * (text in usual)


def _some(problems: Sequence[Problem]) -> list[Problem]:
    large = [each for each in problems if max(each.X.shape) > LARGE_SIDE]
    small = [each for each in problems if max(each.X.shape) <= LARGE_SIDE]
    return small[:: len(small) // MOST_CALLS + 1] + large[:MOST_LARGE_CALLS]


def shown_path(file: str) -> str:
    """From the working folder, or from where libraries are installed."""
    path = Path(file)
    if "-packages/" in file:
        return file.rpartition("-packages/")[2]
    return str(path.relative_to(Path.cwd())) if path.is_relative_to(Path.cwd()) else file
