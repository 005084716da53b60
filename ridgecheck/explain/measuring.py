"""What follows a sweep: the digits kept on hard data, and the capabilities not promised."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from ridgecheck.bounds.grades import Grade
from ridgecheck.candidates.solver import Solver
from ridgecheck.explain.capabilities import try_undeclared
from ridgecheck.explain.weaknesses import Gauntlet
from ridgecheck.operations import Operation
from ridgecheck.results import Cell, Shortfall, Weakness
from ridgecheck.search.batch import Brief
from ridgecheck.search.plan import Plan
from ridgecheck.search.running import INTERRUPTED, Search, judge_sketches
from ridgecheck.search.tally import Tally
from ridgecheck.search.workers import Work


@dataclass
class Measures:
    cells: list[Cell] = field(default_factory=list)
    weaknesses: list[Weakness] = field(default_factory=list)
    shortfalls: list[Shortfall] = field(default_factory=list)
    tried: Mapping[str, str] = field(default_factory=dict)
    found: Tally = field(default_factory=Tally)  # on the way, which the verdict has to take in


def measure(search: Search, tries_undeclared: bool) -> tuple[Measures, str]:
    """With why it stopped early, if it did."""
    declaration, grades = search.solver.declaration, search.tally.grades
    declared, brief = Grade.required_by(declaration.accuracy), search.brief
    judged = [each for each in brief.operations if f"{each}.matches_oracle" in brief.laws]
    weak = (each for each in judged if Grade.STABLE < grades.get(each.name, 0) <= declared)
    work: list[Work[Measures]] = [
        *(partial(_weaknesses, each, grades[each.name]) for each in weak),
        *(partial(_digits_map, each) for each in judged[:1]),
        *[_undeclared]
        * (tries_undeclared and not (search.tally.failures or declaration.is_program)),
    ]
    total = Measures()
    try:
        for part in search.crew.do(work, lambda each: each.found.fatal):
            total.cells += part.cells
            total.weaknesses += part.weaknesses
            total.shortfalls += part.shortfalls
            total.tried = part.tried or total.tried
            if stopped := search.add(part.found):
                return total, stopped
    except KeyboardInterrupt:
        return total, INTERRUPTED
    return total, ""


def _weaknesses(
    operation: Operation, grade: Grade, solver: Solver, plan: Plan, brief: Brief
) -> Measures:
    gauntlet = Gauntlet(solver)
    weaknesses = gauntlet.weaknesses(operation)
    return Measures(
        weaknesses=weaknesses,
        shortfalls=gauntlet.shortfalls(grade),
        found=judge_sketches(solver, plan, brief, gauntlet.notable),
    )


def _digits_map(operation: Operation, solver: Solver, plan: Plan, brief: Brief) -> Measures:
    gauntlet = Gauntlet(solver)
    cells = gauntlet.digits_map(operation)
    return Measures(cells, found=judge_sketches(solver, plan, brief, gauntlet.notable))


def _undeclared(solver: Solver, plan: Plan, brief: Brief) -> Measures:
    return Measures(tried=try_undeclared(solver))
