"""Problems on both sides of each condition in the candidate's own code.

The candidate is watched on ordinary problems. Where a condition has gone only one way, one setting
after another is moved until it goes the other, and the search goes on from there. Nothing here
depends on the clock.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import combinations, islice
from math import ceil, isclose, log, log10, sqrt

from ridgecheck.candidates.solver import FATAL, Solver
from ridgecheck.errors import NoVerdict
from ridgecheck.judge import prepare, require_sendable
from ridgecheck.operations import Operation
from ridgecheck.problems.dials import DIALS
from ridgecheck.problems.sketches import ENTRIES, LAYOUTS, Sketch
from ridgecheck.problems.structures import STRUCTURES
from ridgecheck.search.cheaper_shapes import within_reach
from ridgecheck.search.sizes import Sizes, cost, variations
from ridgecheck.watching.gauges import Gauge, Site
from ridgecheck.watching.own_code import Line

# In the units of `cost`: for watching, and as much again for judging.
BUDGET = 2500.0
MOST_PAIRS = 60
# A condition is tried from so many problems that reach it, and turned by so many settings.
TRIES = 2
DECADES = (5, 15, 60)
FINEST_DECADES = 0.02
# The sweep visits every shape up to about here.
SMALL_COUNT = 8
COUNTS = ("rows", "columns", "both sides", "targets", "length")
WIDE, SQUARE = {"rows": 5, "columns": 13}, {"rows": 6, "columns": 6}
# Some forms are special only on a square, or under a penalty that rounding swallows.
ODDITIES: tuple[Mapping[str, float], ...] = (
    *({name: 1} for name in (*STRUCTURES, *LAYOUTS)),
    *(SQUARE | {name: 1} for name in STRUCTURES if "X is" in name or "orthonormal" in name),
    {"two columns are equal": 1, "share": 1e-18},
    *({"rows": n, "columns": p} for n, p in ((1, 3), (3, 1), (2, 2), (7, 8), (8, 7))),
)


class _Stop(Exception):
    """The budget is spent, or the candidate has hung or crashed."""


class Aim:
    def __init__(
        self, solver: Solver, operation: Operation, sizes: Sizes, settled: set[Site]
    ) -> None:
        """`settled` holds the sites that nothing could turn, for any operation so far."""
        self._settled = settled
        self._solver, self._operation, self._sizes = solver, operation, sizes
        self._supports = solver.declaration.supports[operation]
        self._watched: dict[Sketch, dict[Site, Gauge]] = {}
        self._signs: defaultdict[Site, set[int]] = defaultdict(set)
        self._tries: defaultdict[Site, int] = defaultdict(int)
        self._starts: list[Sketch] = []
        self._turns: list[Sketch] = []  # each made a condition go a new way
        self._edges: list[Sketch] = []  # around a threshold
        self._budget = BUDGET
        self._too_large: set[Site] = set()
        self.out_of_reach: set[Line] = set()  # whose conditions turn only beyond the largest sizes

    def sketches(self) -> list[Sketch]:
        plain = Sketch(self._operation)
        starts = [
            plain,
            plain.but(WIDE),
            *(plain.but({each: 1}) for each in sorted(self._supports)),
        ]
        with suppress(_Stop):
            for start in starts:
                self._watch(start)
            self._turns.clear()
            self._starts = list(dict.fromkeys([*starts[:2], *self._starts]))
            self._explore()
            turns = [each for each in self._turns if each.seed == 0]
            for first, second in islice(combinations(turns, 2), MOST_PAIRS):
                if any(map(self._is_open, self._signs)):
                    self._watch(first.but(_larger(first, second)))
            self._explore()
        self.out_of_reach = {site.line for site in self._too_large if self._is_open(site)}
        self._settled |= {
            site for site in self._tries if self._is_open(site) and site.kind != "multiple"
        }
        return self._affordable()

    def _affordable(self) -> list[Sketch]:
        others = [variations(each, self._supports) for each in self._turns]
        ranked = sorted((rank, at) for at, row in enumerate(others) for rank in range(len(row)))
        wanted = [*self._turns, *self._edges, *(others[at][rank] for rank, at in ranked)]
        chosen, budget = [], BUDGET
        for sketch in dict.fromkeys(wanted):
            if self._is_fair(sketch) and (cost(sketch) <= budget or sketch in self._turns):
                chosen.append(sketch)
                budget -= cost(sketch)
        if (reading := self._solver.declaration.reading) and reading.growth:
            chosen = list(within_reach(chosen, self._turns, reading.growth))
        return sorted(chosen, key=cost)

    def _is_fair(self, sketch: Sketch) -> bool:
        return sketch.suits(self._supports) and self._sizes.admit(sketch)

    def _watch(self, sketch: Sketch) -> dict[Site, Gauge]:
        if sketch not in self._watched:
            self._watched[sketch] = gauges = self._gauges(sketch) if self._is_fair(sketch) else {}
            is_new = not gauges.keys() <= self._signs.keys()
            self._starts += [sketch] * is_new
            if is_new or any(self._would_turn(*each) for each in gauges.items()):
                self._turns.append(sketch)
            for site, gauge in gauges.items():
                self._signs[site] |= gauge.signs
        return self._watched[sketch]

    def _gauges(self, sketch: Sketch) -> dict[Site, Gauge]:
        if self._budget <= 0:
            raise _Stop
        try:
            problem = sketch.problem(self._solver.declaration.convention)
            # Numbers near overflow could hang a correct solver. They occur only in small problems.
            (prepare if cost(sketch) < 2 and sketch.settings.keys() & DIALS else require_sendable)(
                self._solver, problem
            )
        except NoVerdict:
            return {}
        self._budget -= cost(sketch)
        reply = self._solver.watch(problem)
        if reply.failure and reply.failure.kind in FATAL:  # judging it will tell whose fault it is
            self._turns.append(sketch)
            raise _Stop
        return reply.sighting.gauges if reply.sighting else {}

    def _would_turn(self, site: Site, gauge: Gauge) -> bool:
        fresh = gauge.signs - self._signs[site]
        return self._is_open(site) and bool(fresh & {0} if site.kind == "equality" else fresh)

    def _is_open(self, site: Site) -> bool:
        signs = self._signs[site]
        if site in self._settled:
            return False
        return (
            (0 not in signs or len(signs) == 1) if site.kind == "equality" else not signs >= {-1, 1}
        )

    def _explore(self) -> None:
        while self._starts:
            start = min(self._starts, key=cost)
            self._starts.remove(start)
            gauges = self._watch(start)
            sites = [
                site
                for site, gauge in gauges.items()
                if site.kind != "outcome" and self._tries[site] < (TRIES if cost(start) < 2 else 1)
                if (gauge.right > SMALL_COUNT if site.kind == "multiple" else self._is_open(site))
            ]
            for site in sites:
                self._tries[site] += 1
            if sites:
                self._from(start, sites)

    def _from(self, start: Sketch, sites: list[Site]) -> None:
        gauges, others = self._watch(start), self._watch(Sketch(start.operation, start.pairs, 1))
        # What other numbers do not move depends on a size, or on nothing.
        steady = [
            site for site in sites if site.kind != "test" and others.get(site) == gauges[site]
        ]
        for site in steady:
            for count in islice(
                filter(None, (self._count(start, site, name) for name in COUNTS)), 2
            ):
                self._edges += count
        for site in sites:
            if site.kind == "equality" and self._is_open(site):
                self._exactly(start, gauges[site])
        left = [site for site in sites if site.kind != "multiple" and self._is_open(site)]
        self._magnitudes(start, left)
        for change in ODDITIES:
            if any(map(self._is_open, left)) and (cost(start) < 2 or "rows" not in change):
                self._watch(start.but(change))

    def _exactly(self, start: Sketch, gauge: Gauge) -> None:
        for value in (gauge.right, gauge.left):
            for name in ("lam", *ENTRIES):
                if abs(value) < 1e30 and (value > 0 or (value and name.startswith("an entry"))):
                    self._watch(start.but({name: value}))

    def _magnitudes(self, start: Sketch, sites: list[Site]) -> None:
        """Each dial is turned both ways until a condition gives, and the edge is then bisected."""
        before, turned = self._watch(start), defaultdict[Site, int](int)
        for name, dial in reversed(DIALS.items()):
            for sign in (-1, 1):
                near, left = start.value(name), [site for site in sites if turned[site] < TRIES]
                for decades in DECADES if cost(start) < 2 else DECADES[1:2]:
                    far = min(max(dial.usual * 10.0 ** (sign * decades), dial.lowest), dial.highest)
                    now = self._watch(start.but({name: far})) if far != near and left else {}
                    for site in [site for site in left if _differs(now.get(site), before[site])]:
                        left.remove(site)
                        turned[site] += 1
                        self._bisect(start, site, name, near, far)
                    near = far

    def _bisect(self, start: Sketch, site: Site, name: str, near: float, far: float) -> None:
        before, dial = self._watch(start)[site], DIALS[name]
        while abs(log10(far / near)) > FINEST_DECADES * (1 if cost(start) < 2 else 20):
            middle = sqrt(far) * sqrt(near)
            has_turned = _differs(self._watch(start.but({name: middle})).get(site), before)
            near, far = (near, middle) if has_turned else (middle, far)
        beyond = [far * factor ** (1 if far > near else -1) for factor in (3, 1e3)]
        self._turns += [start.but({name: far}), start.but({name: beyond[0]})]
        self._edges += [
            start.but({name: value})
            for value in (near, *beyond)
            if dial.lowest <= value <= dial.highest
        ]

    def _count(self, start: Sketch, site: Site, name: str) -> list[Sketch]:
        """The sizes around that at which two numbers meet. Large sizes are slow, so it is found
        by extrapolating from small ones."""
        first = (
            start.shape[name == "columns"]
            if name in COUNTS[:2]
            else 1
            if name == "both sides"
            else int(start.value(name))
        )

        def at(count: float) -> Sketch:
            if name != "both sides":
                return start.but({name: round(count)})
            return start.but(
                {"rows": ceil(start.shape[0] * count), "columns": ceil(start.shape[1] * count)}
            )

        if name == "length" and not any(kind.parts for kind in self._operation.further):
            return []
        if name == "both sides" and cost(start) >= 2:
            return []
        gauges = []
        for step in range(3):
            if not (gauge := self._watch(at(first + step)).get(site)) or gauge in gauges:
                return []
            gauges.append(gauge)
        if not (edge := _meeting(first, gauges, site.kind == "multiple")):
            return []
        if name == "both sides":
            counts = [edge * factor for factor in (1.0, 1.02, 0.98, 1.3)]
        else:
            edge = round(edge)
            counts = [edge, edge + 1, edge - 1, 2 * edge, edge * 7 // 3 + 2, 2 ** edge.bit_length()]
        sketches = [at(count) for count in counts if count >= 1 or name == "both sides"]
        if not any(map(self._is_fair, sketches[:2])):
            self._too_large |= {site} if sketches and sketches[0].suits(self._supports) else set()
            return []
        # The side that is new comes first, since it alone is watched if it is slow.
        is_exact = site.kind != "order"
        for sketch in sketches[not is_exact : 3]:
            if cost(sketch) < 2 or self._is_open(site) or (sketch is sketches[0] and is_exact):
                self._watch(sketch)
        if site.kind == "multiple":
            self._starts.append(sketches[0])
            self._turns += sketches[:2]
        # Under a heavy penalty the fit goes with the sums, so a lost block shows in float32 too.
        return [*sketches, *(each.but({"share": 30}) for each in sketches[-2:-1])]


def _differs(now: Gauge | None, before: Gauge) -> bool:
    return now is not None and not now.signs <= before.signs


def _meeting(first: int, gauges: list[Gauge], is_multiple: bool) -> float:
    """Where left = right, from three counts in a row; 0 if that is nowhere in sight."""
    one = gauges[0]
    target = one.right * (one.left // one.right + 1) if is_multiple else None
    gaps = [each.left - (each.right if target is None else target) for each in gauges]
    if gaps[1] != gaps[0] and isclose(gaps[1] - gaps[0], gaps[2] - gaps[1], rel_tol=1e-9):
        return max(min(first - gaps[0] / (gaps[1] - gaps[0]), 1e12), 0)
    if not all(each.left * each.right > 0 for each in gauges):
        return 0
    start, end = (log(each.left / each.right) for each in gauges[::2])
    power = (end - start) / log((first + 2) / first)
    return first * 10 ** min(-start / power / log(10), 12) if abs(power) > 0.3 else 0


def _larger(first: Sketch, second: Sketch) -> dict[str, float]:
    """The settings of the second, but with the longer of each side."""
    ours, theirs = first.settings, second.settings
    return theirs | {
        name: max(ours[name], theirs[name]) for name in SQUARE.keys() & ours & theirs.keys()
    }


def aim(
    solver: Solver, operations: Iterable[Operation], profile: str
) -> Iterator[tuple[list[Sketch], set[Line]]]:
    """For each operation, the problems to judge and the lines that stay out of reach."""
    settled: set[Site] = set()
    for operation in operations:
        search = Aim(solver, operation, Sizes.of(operation, profile), settled)
        yield search.sketches(), search.out_of_reach
