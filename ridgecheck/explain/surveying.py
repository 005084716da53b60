"""Learning on which kind of input a fault lives, by trying problems near those that fail."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

import numpy as np

from ridgecheck.candidates.solver import Solver
from ridgecheck.laws.law import Law
from ridgecheck.problems.designs import one_of
from ridgecheck.problems.recipes import Recipe, numpy_chooser
from ridgecheck.problems.regions import EVERYWHERE, learn
from ridgecheck.search.batch import Brief, judge_batch
from ridgecheck.search.known import Fault, Known, root_of
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task, recipe_for
from ridgecheck.search.tally import Sample

NEIGHBOURS = 800
# The sum of the cubes of their longer sides.
MOST_WORK = 2e11
# Of a recipe's choices. A delicate fault gets a second round, which changes fewer.
CHANGED_SHARES = (0.3, 0.1)
ENOUGH_FAILURES = 100
# Errors are all of a size if the largest is within this factor of the median. An error this many
# times larger again has another cause.
EVEN_ERRORS = 30
OTHER_CAUSE = 1000


def survey(
    solver: Solver, plan: Plan, brief: Brief, law: Law, fault: Fault, samples: Sequence[Sample]
) -> Known:
    """An entry for a baseline, without its reason."""
    samples = [each for each in samples if each.task.operation is law.operation]
    entry = Known(fault.check, "", frozenset([fault.origin]), table=brief.knowledge.table)
    if not root_of(law).of_every_call:
        return entry
    tasks = {str(each.task) for each in samples if fault in each.faults and each.task.is_repeatable}
    entry = replace(
        entry, failing={} if plan.is_steered else {brief.knowledge.run: frozenset(tasks)}
    )
    if plan.data is not None:
        return entry
    for share in CHANGED_SHARES:
        recipes = [each.recipe for each in _new(fault, samples) if each.recipe]
        if recipes and (len(recipes) < ENOUGH_FAILURES or share == CHANGED_SHARES[0]):
            nearby = list(_neighbours(solver, recipes, share))
            samples += judge_batch(solver, Plan(plan.profile, plan.seed), brief, nearby).samples
    failing, needs_bound = _new(fault, samples), fault.origin == "value"
    passing = [
        each for each in samples if not each.faults and not (needs_bound and each.error is None)
    ]
    region = learn([each.traits for each in failing], [each.traits for each in passing])
    errors = [each.error for each in failing if each.error is not None]
    even = (
        needs_bound
        and len(errors) >= 20
        and 0 < max(errors) < EVEN_ERRORS * median(errors) < np.inf
    )
    return replace(
        entry,
        region=region or EVERYWHERE,
        largest_error=OTHER_CAUSE * max(errors) if even else None,
    )


def _new(fault: Fault, samples: Sequence[Sample]) -> list[Sample]:
    return [each for each in samples if fault in each.faults and each.faults[fault] is None]


def _neighbours(solver: Solver, recipes: Sequence[Recipe], share: float) -> Iterator[Task]:
    """Failing recipes with other numbers, and with some choices made afresh."""
    rng, work, operation = np.random.default_rng(0), 0.0, recipes[0].operation
    for number in range(NEIGHBOURS):
        recipe, task = one_of(rng, recipes), Task(operation, "sweep", number + 60)
        fresh = recipe_for(task, numpy_chooser(rng), solver.declaration)
        names = {name for name in Recipe._fields if rng.random() < share} - {"n", "p", "layout"}
        names |= {"seed", *["layout"] * ("features" in names)}
        changes: dict[str, Any] = {name: getattr(fresh, name) for name in names}
        n, p = (_near(rng, getattr(recipe, side), getattr(fresh, side)) for side in "np")
        if (work := work + max(n, p) ** 3) > MOST_WORK:
            return
        yield Task(
            operation,
            "near",
            number,
            recipe._replace(n=max(n, operation.least_rows), p=p, **changes),
        )


def _near(rng: np.random.Generator, side: int, fresh: int) -> int:
    options = [*[side] * 4, side - 1, side + 1, round(side * 2 ** rng.uniform(-1, 0.5)), fresh]
    return max(one_of(rng, options), 1)
