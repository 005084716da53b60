"""Score the planted faults on many seeds, beside three alternatives: python -m tests.proof.score"""

import argparse
import multiprocessing
import warnings
from functools import cache, partial
from inspect import signature

import numpy as np
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import Ridge
from sklearn.utils.estimator_checks import check_estimator
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from ridgecheck import check
from ridgecheck.oracle import slow
from tests.zoo.correct_fits import FITS
from tests.zoo.faulty import FAULTS

CORRECT = {name: candidate for name, (candidate, _) in FITS.items()}


def is_plain(candidate):
    """The alternatives know only a fit of the canonical objective."""
    canonical = candidate.penalty == "sum" and not candidate.standardize
    canonical &= candidate.intercept not in ("penalized", "shrunk")
    return list(candidate.operations) == ["fit"] and canonical


def solve(candidate, X, y, lam, **weights):
    result = candidate.fit(X.copy(), y.copy(), lam, **weights)
    return result if isinstance(result, tuple) else (result, 0.0)


def has_intercept(candidate):
    pair = isinstance(candidate.fit(np.eye(5, 3), np.arange(5.0), 1.0), tuple)
    return pair and candidate.intercept != "none"


@cache
def gaussian_cases(number, intercept):
    rng, cases = np.random.default_rng(number), []
    for n, p in ((100, 10), (50, 50), (20, 40)):
        for lam in (0.1, 1.0, 10.0):
            X, y = rng.standard_normal((n, p)), rng.standard_normal(n)
            model = Ridge(alpha=lam, fit_intercept=intercept).fit(X, y)
            cases.append((X, y, lam, model.coef_, model.intercept_))
    return cases


@cache
def hypothesis_cases(number, intercept):
    """Drawn once for each seed, since the examples do not depend on the solver until one fails."""
    cases, entries = [], st.floats(-1e3, 1e3)

    @seed(number)
    @settings(
        deadline=None,
        database=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data(), st.integers(1, 24), st.integers(1, 24), st.floats(1e-6, 1e6))
    def collect(data, n, p, lam):
        X, y = (data.draw(arrays(float, shape, elements=entries)) for shape in ((n, p), n))
        cases.append((X, y, lam, *slow.fit(X, y, lam, intercept=intercept)[:2]))

    collect()
    return cases


def disagrees(cases, candidate, number):
    try:
        for X, y, lam, coef, intercept in cases(number, has_intercept(candidate)):
            got = solve(candidate, X, y, lam)
            if not (np.allclose(got[0], coef) and np.allclose(got[1], intercept)):
                return True
    except Exception:
        return True
    return False


class Wrapped(RegressorMixin, BaseEstimator):
    def __init__(self, name=None, alpha=1.0):
        self.name, self.alpha = name, alpha

    def fit(self, X, y, **weights):
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True)
        candidate = (FAULTS | CORRECT)[self.name]
        self.coef_, self.intercept_ = solve(candidate, X, y.astype(float), self.alpha, **weights)
        return self

    def predict(self, X):
        check_is_fitted(self)
        return validate_data(self, X, dtype=float, reset=False) @ self.coef_ + self.intercept_


class Weighted(Wrapped):
    def fit(self, X, y, sample_weight=None):
        rows = validate_data(self, X, y, dtype=float, y_numeric=True)[0]
        return super().fit(X, y, sample_weight=_check_sample_weight(sample_weight, rows))


@cache
def failed_estimator_checks(name):
    weighted = "sample_weight" in signature((FAULTS | CORRECT)[name].fit).parameters
    results = check_estimator((Weighted if weighted else Wrapped)(name), on_fail=None)
    return any(result["status"] == "failed" for result in results)


JUDGES = {
    "`np.allclose` against scikit-learn": lambda name, each, n: disagrees(gaussian_cases, each, n),
    "scikit-learn's `check_estimator`": lambda name, each, n: failed_estimator_checks(name),
    "Hypothesis `arrays` with mpmath": lambda name, each, n: disagrees(hypothesis_cases, each, n),
}


def accusations(name, seeds):
    """On how many seeds each judge rejects a solver."""
    candidate, counts = (FAULTS | CORRECT)[name], {}
    warnings.simplefilter("ignore")
    if name in FAULTS:
        reports = (check(candidate, seed=number, fail_fast=True, explain=False) for number in seeds)
        counts["ridgecheck"] = sum(report.verdict == "failed" for report in reports)
    if is_plain(candidate):
        for label, judge in JUDGES.items():
            counts[label] = sum(judge(name, candidate, number) for number in seeds)
    return name, counts


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    seeds = range(arguments.seeds)
    correct = [
        name for name, each in CORRECT.items() if is_plain(each) and isinstance(each.accuracy, str)
    ]
    with multiprocessing.Pool(arguments.jobs) as pool:
        scores = dict(pool.imap_unordered(partial(accusations, seeds=seeds), [*FAULTS, *correct]))
    plain = [name for name in FAULTS if is_plain(FAULTS[name])]
    print(
        f"| Judge | Caught on every seed, of {len(plain)} | Caught on some seed "
        f"| Correct solvers accused, of {len(correct)} |"
    )
    print("|---|---:|---:|---:|")
    for judge in ("ridgecheck", *JUDGES):
        counts = [scores[name][judge] for name in plain]
        accused = (
            sum(scores[name][judge] > 0 for name in correct) if judge in JUDGES else "see the soak"
        )
        print(f"| {judge} | {counts.count(len(seeds))} | {np.count_nonzero(counts)} | {accused} |")
    missed = {
        name: scores[name]["ridgecheck"]
        for name in FAULTS
        if scores[name]["ridgecheck"] < len(seeds)
    }
    print(
        f"\nOf all {len(FAULTS)} faults, {len(FAULTS) - len(missed)} were caught on every seed.",
        missed or "",
    )
    return int(bool(missed))


if __name__ == "__main__":
    raise SystemExit(main())
