"""Measure the reference, the oracle and the harness against their peers; print Markdown."""

import argparse
import time
from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from importlib.metadata import version
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from threadpoolctl import threadpool_limits

from ridgecheck import reference
from ridgecheck.bench import peers, workloads
from ridgecheck.bench.accuracy import relative_error
from ridgecheck.bench.datasets import gaussian, penalty_grid
from ridgecheck.bench.machine import describe_machine
from ridgecheck.bench.shapes import GENOMICS, SMALL, SQUARE, TALL, Shape
from ridgecheck.bench.timing import Call, Timing, interleave, race

OURS = "ridgecheck"
TIMES = "\N{MULTIPLICATION SIGN}"
ROUNDS = 5
SECONDS = 2.0
AGREEMENT = 1e-6
# A peer whose first call is this much behind the fastest is not timed again, unless that is cheap.
HOPELESS_FACTOR = 2.0
CHEAP_SECONDS = 0.5
LARGE_TALL, LARGE_SQUARE, LARGE_WIDE = Shape(20_000, 500), Shape(2_000, 2_000), Shape(500, 20_000)
LOO_SHAPES = (TALL, LARGE_TALL, GENOMICS, LARGE_WIDE, SMALL, SQUARE)
FIT_SHAPES = (LARGE_TALL, LARGE_SQUARE, LARGE_WIDE)
ORACLE_SHAPES = (Shape(6, 4), Shape(24, 24), SMALL, Shape(100, 50))
KERNEL_FEATURES, TARGETS, NEW_ROWS, BATCHES = Shape(1_500, 20), 300, 1_000, 20
HEADER = ("Work", f"n {TIMES} p", "Ours", "Fastest peer", "Its time", "Ratio")


class Row(NamedTuple):
    work: str
    shape: str
    timings: Mapping[str, Timing]  # ours, and the peers'

    def cells(self) -> list[str]:
        peer = min(self.timings.keys() - {OURS}, key=lambda name: self.timings[name].median)
        ours, theirs = self.timings[OURS], self.timings[peer]
        ratio = theirs.median / ours.median
        return [self.work, self.shape, str(ours), peer, str(theirs), f"{ratio:.3g}{TIMES}"]


def loo_row(shape: Shape, intercept: bool) -> Row:
    dataset = gaussian(shape)
    ours = workloads.over_grid("loo_path", dataset, intercept=intercept)
    least_error = np.mean(ours() ** 2, axis=1).min()
    # fastridge leaves the intercept out of the leverages: the same work, but another answer.
    exempt = ["fastridge"] if intercept else []
    timings = _race(ours, _contenders(peers.loo_searches(dataset, intercept), least_error, exempt))
    return Row(_name("reference.loo_path", intercept), str(shape), timings)


def fit_row(shape: Shape, intercept: bool) -> Row:
    dataset = gaussian(shape)
    ours = workloads.once("fit", dataset, intercept=intercept)
    rivals = _contenders({"Ridge": peers.sklearn_fit(dataset, intercept)}, ours().coef)
    return Row(_name("reference.fit", intercept), str(shape), _race(ours, rivals))


def other_rows() -> Iterator[Row]:
    def row(formula: str, shape: Shape, inputs: tuple[Any, ...], rivals: Mapping[str, Call]) -> Row:
        ours = partial(getattr(reference, formula), *inputs)
        answer = result.coef if isinstance(result := ours(), reference.Fit) else result
        # fracridge interpolates, and is off by about 1e-3.
        timings = _race(ours, _contenders(rivals, answer, exempt=["fracridge"]))
        return Row(f"`reference.{formula}`", str(shape), timings)

    X, y, lam = gaussian(KERNEL_FEATURES)
    kernel = np.exp(-cdist(X, X, "sqeuclidean") / X.shape[1]), y, 1.0
    rival = partial(peers.sklearn_kernel, *kernel)
    yield row("kernel_ridge", Shape(len(y), len(y)), kernel, {"KernelRidge": rival})
    X, y, lam = dataset = gaussian(TALL)
    path = X, y, penalty_grid(dataset)
    solvers = {
        f"Ridge {each}": partial(peers.sklearn_path, *path, each) for each in ("cholesky", "svd")
    }
    yield row("path", TALL, path, solvers)
    noise = np.random.default_rng(0).standard_normal((len(y), TARGETS))
    choice = X, y[:, None] + 3 * noise, penalty_grid(dataset)[::5]
    yield row("select_by_loo", TALL, choice, {"RidgeCV": partial(peers.sklearn_choice, *choice)})
    yield row(
        "posterior", TALL, (X, lam), {"BayesianRidge": partial(peers.sklearn_posterior, *dataset)}
    )
    rival = partial(peers.sklearn_variance, *dataset, X[:NEW_ROWS])
    yield row("variance", TALL, (X, lam, X[:NEW_ROWS]), {"BayesianRidge": rival})
    yield row("covariance", TALL, (X, lam), {"NumPy": partial(peers.numpy_covariance, X, lam)})
    series = list(zip(np.split(X, BATCHES), np.split(y, BATCHES), strict=True)), lam
    yield row("stream", TALL, series, {"reservoirpy": partial(peers.reservoirpy_stream, *series)})
    halved = X, choice[1], 0.5
    yield row("fraction", TALL, halved, {"fracridge": partial(peers.fracridge_fit, *halved)})


def oracle_row(shape: Shape) -> Row:
    dataset = gaussian(shape)
    ours = workloads.exact_fit(dataset)
    rivals = _contenders({"mpmath": lambda: peers.mpmath_fit(*dataset)}, ours().coef)
    return Row("`oracle.fit`", str(shape), _race(ours, rivals))


def check_row(profile: str) -> Row:
    timers = {
        OURS: workloads.seconds_per_case(profile),
        "Hypothesis and mpmath": peers.plain_test_seconds_per_case,
    }
    timings = interleave(timers, rounds=ROUNDS, seconds=0)
    return Row(f"{profile} `check`, per problem", "various", timings)


GROUPS: dict[str, Callable[[], Iterator[Row]]] = {
    "loo": lambda: (loo_row(*cell) for cell in product(LOO_SHAPES, (False, True))),
    "fit": lambda: (fit_row(*cell) for cell in product(FIT_SHAPES, (False, True))),
    "others": other_rows,
    "oracle": lambda: map(oracle_row, ORACLE_SHAPES),
    "check": lambda: map(check_row, ["default"]),
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m ridgecheck.bench.ratios", description=__doc__)
    parser.add_argument("--only", action="append", choices=GROUPS, help="may be repeated")
    groups = parser.parse_args().only or GROUPS
    libraries = ("scikit-learn", "fastridge", "python-flint", "mpmath", "hypothesis")
    versions = ", ".join(f"{library} {version(library)}" for library in libraries)
    print(f"{describe_machine()}; {versions}; one thread.\n")
    print(_markdown(list(HEADER)), _markdown(["---"] * len(HEADER)), sep="\n")
    with threadpool_limits(1):
        for group in groups:
            for row in GROUPS[group]():
                print(_markdown(row.cells()), flush=True)


def _contenders(
    rivals: Mapping[str, Call], answer: Any, exempt: Container[str] = ()
) -> dict[str, Call]:
    """Confirm each peer's answer, and keep those that could turn out to be the fastest."""
    seconds = {}
    for name, call in rivals.items():
        start = time.perf_counter()
        difference = relative_error(call(), answer)
        seconds[name] = time.perf_counter() - start
        if name not in exempt and not difference < AGREEMENT:
            raise RuntimeError(f"{name} differs by {difference:.0e}, so it is not the same work")
    limit = max(HOPELESS_FACTOR * min(seconds.values()), CHEAP_SECONDS)
    return {name: call for name, call in rivals.items() if seconds[name] <= limit}


def _race(ours: Call, rivals: Mapping[str, Call]) -> dict[str, Timing]:
    return race({OURS: ours, **rivals}, rounds=ROUNDS, seconds=SECONDS)


def _name(function: str, intercept: bool) -> str:
    return f"`{function}`" + (", intercept" if intercept else "")


def _markdown(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


if __name__ == "__main__":
    main()
