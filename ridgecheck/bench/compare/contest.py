"""Running a comparison."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing
from functools import partial

from threadpoolctl import threadpool_limits

from ridgecheck import reference
from ridgecheck.bench.compare.standings import Runner, Standings
from ridgecheck.bench.costs import ROUTES, cost
from ridgecheck.bench.crossover import SEARCHES, Crossing, crossover
from ridgecheck.bench.entrant import Entrant
from ridgecheck.bench.heats import Heat
from ridgecheck.bench.machine import describe_machine
from ridgecheck.bench.records import Result
from ridgecheck.bench.shapes import CROSSOVER_ROWS, SCALING_SIZE
from ridgecheck.bench.timing import interleave
from ridgecheck.bench.workloads import primal_over_dual
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Arithmetic
from ridgecheck.candidates.loading import Target
from ridgecheck.conventions import Convention
from ridgecheck.judge import expect
from ridgecheck.problems.problem import Problem

ROUTE_BY_NAME = {f"reference.{route}": route for route in ROUTES}
# The references skip what is too large by its cost, so the user's limit need not apply to them.
REFERENCE_TIMEOUT = 600.0


def compare(
    targets: Sequence[Target],
    heats: list[Heat],
    *,
    quick: bool,
    timeout: float,
    threads: int,
    progress: Callable[[list[Heat]], Iterable[Heat]] = iter,
) -> Standings:
    """Time the targets and the references. The child processes take their threads from ours."""
    with ExitStack() as stack:

        def enter(name: str, target: Target, limit: float) -> Entrant:
            return stack.enter_context(closing(Entrant(name, target, limit)))

        named = {target.name: target for target in targets if target.name not in ROUTE_BY_NAME}
        entrants = [enter(name, target, timeout) for name, target in named.items()]
        for entrant in entrants:
            entrant.warm_up()
        # Centring takes time, so the references do it only if every candidate has to.
        intercept = {entrant.declaration.convention.intercept for entrant in entrants} == {"free"}
        for name, route in ROUTE_BY_NAME.items():
            entrants.append(enter(name, _reference_target(route, intercept), REFERENCE_TIMEOUT))
            entrants[-1].warm_up()
        results = {heat: _run_heat(entrants, heat, quick) for heat in progress(heats)}

    with threadpool_limits(threads):
        rows = [SCALING_SIZE] if quick else CROSSOVER_ROWS[:-1]
        found = {n: Crossing.of(crossover(n, primal_over_dual) for _ in SEARCHES) for n in rows}
    records = [
        Runner(
            entrant.name,
            {heat: results[heat][entrant.name] for heat in heats},
            entrant.name in ROUTE_BY_NAME,
            str(entrant.declaration.convention),
            entrant.load_seconds,
            entrant.first_call_seconds,
        )
        for entrant in entrants
    ]
    crossings = {n: crossing for n, crossing in found.items() if crossing}
    names = list(dict.fromkeys(target.name for target in targets))
    return Standings(describe_machine(), threads, heats, records, names, crossings)


def _reference_target(route: str, intercept: bool) -> Target:
    fit = partial(getattr(reference, route), intercept=intercept)
    return Target(fit, overrides={"intercept": "free" if intercept else "none"})


def _run_heat(entrants: list[Entrant], heat: Heat, quick: bool) -> dict[str, Result]:
    known: dict[tuple[Convention, Arithmetic], Expected] = {}

    def expect_once(problem: Problem, convention: Convention, arithmetic: Arithmetic) -> Expected:
        if (convention, arithmetic) not in known:
            known[convention, arithmetic] = expect(problem, convention, arithmetic)
        return known[convention, arithmetic]

    results, showings, timers = {}, {}, {}
    for entrant in entrants:
        name, route = entrant.name, ROUTE_BY_NAME.get(entrant.name)
        # `fit` always runs, so that there is something to compare with.
        if route and route != "fit" and (obstacle := cost(route, heat.shape).obstacle(quick=quick)):
            results[name] = Result("skipped", f"it {obstacle}")
        else:
            showings[name] = entrant.attempt(heat.dataset(), expect_once)
            timers[name] = partial(entrant.sample, showings[name])
    timings = interleave(timers, rounds=3 if quick else 5, seconds=0.2 if quick else 1.0)
    return results | {
        name: Result(showing.status, showing.reason, showing.error, timings.get(name))
        for name, showing in showings.items()
    }
