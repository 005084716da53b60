"""Find a correct solver that needs each term of the bounds: python -m tests.proof.witnesses"""

import argparse
import json
import multiprocessing
from contextlib import suppress
from functools import partial

import numpy as np

from ridgecheck.bounds.terms import TERMS
from ridgecheck.errors import NoVerdict
from ridgecheck.problems.arguments import PENALTY
from ridgecheck.report import storage
from ridgecheck.search.plan import Plan
from ridgecheck.search.sweep import Task
from tests.corpus import CORPUS
from tests.terms import SOLVERS, WITNESSES, excess, held_to_its_grade, neighbours, without

MOST_ENTRIES = 40
CLEAR = 1000  # times the bound


def mutated(problem, rng):
    """Another penalty, or another size for one row, column, response, weight or mean."""
    (n, p), factor, move = problem.X.shape, 10 ** rng.normal(0, 1.5), rng.integers(6)
    rows = np.where(np.arange(n) == rng.integers(n), factor, 1.0)
    X, is_kernel = problem.X.astype(float), not problem.operation.design.has_columns
    if move == 0:
        return problem.scaled(penalty=factor)
    if move == 1:
        return problem.with_numbers(X=X * (np.outer(rows, rows) if is_kernel else rows[:, None]))
    if move == 2 and problem.sample_weight is not None:
        return problem.with_numbers(sample_weight=problem.weights * rows)
    if move == 3:
        return problem.with_numbers(y=X @ rng.standard_normal(p) + rng.integers(2) * factor)
    if move == 4 and not is_kernel:
        return problem.with_numbers(X=X * 10 ** rng.normal(0, 0.5, p) + rng.integers(2) * factor)
    return problem.with_numbers(y=problem.y * rows)


def climb(solver, problem, steps):
    def typical(each):
        return np.median([excess(solver, neighbour) for neighbour in neighbours(each, 5)])

    rng, best = np.random.default_rng(0), typical(problem)
    for _ in range(steps):
        with np.errstate(all="ignore"):
            other = mutated(problem, rng)
            if best < CLEAR and excess(solver, other) > best and (ratio := typical(other)) > best:
                problem, best = other, ratio
    return best, problem


def search(name, terms, count):
    """For each term, the problem on which this solver exceeds its bound the most without it."""
    solver, problems, found = held_to_its_grade(name), [], {}
    operation, *others = solver.declaration.supports
    for number in range(0 if others else count):
        with suppress(NoVerdict):
            problem = Plan("default", 0).problem(
                Task(operation, "sweep", number), solver.declaration
            )[0]
            plain = problem.X.size <= MOST_ENTRIES and problem.features <= {"sample_weight"}
            problems += [problem] * plain
    if operation.further == (PENALTY,):
        problems += [
            each.recast(operation, X=operation.design.example(each.X, each.lam))
            for each in CORPUS.values()
            if each.is_small and each.features <= solver.declaration.supports[operation]
        ]
    for term in terms:
        with without(term) as calls:
            if any(excess(solver, each) >= 0 and calls for each in problems[:20]):
                starts = sorted(problems, key=partial(excess, solver))[-6:]
                ends = [climb(solver, start, count // 4) for start in starts]
                ratio, problem = max(ends, key=lambda end: end[0])
                found[term] = ratio, name, problem
    return {term: each for term, each in found.items() if excess(solver, each[2]) <= 1}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--problems", type=int, default=600, help="for each solver")
    parser.add_argument("--solvers", nargs="+", default=list(SOLVERS))
    arguments = parser.parse_args()
    known = {
        term: each for term, each in json.loads(WITNESSES.read_text()).items() if term in TERMS
    }
    missing = [term for term in TERMS if term not in known]
    with multiprocessing.Pool() as pool:
        results = pool.map(
            partial(search, terms=missing, count=arguments.problems), arguments.solvers, 1
        )
    for term in missing:
        found = [each[term] for each in results if term in each]
        print(term, {name: f"{ratio:.2g}" for ratio, name, _ in found} or "has no witness")
        ratio, name, problem = max(found, key=lambda each: each[0], default=(0, None, None))
        if ratio > 1:
            known[term] = {"solver": name, "problem": storage.encode(problem)}
    lines = (f"{json.dumps(term)}: {json.dumps(known[term])}" for term in TERMS if term in known)
    WITNESSES.write_text("{\n" + ",\n".join(lines) + "\n}\n")
    return int(len(known) < len(TERMS))


if __name__ == "__main__":
    raise SystemExit(main())
