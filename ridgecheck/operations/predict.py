"""predict(X, y, lam, X_new): the fitted function at new rows."""

import numpy as np

from ridgecheck.bounds.answers import expected, predictions, rank_decision, truths
from ridgecheck.bounds.comparison import Expected
from ridgecheck.bounds.rounding import Rounding
from ridgecheck.conventions import Convention
from ridgecheck.laws.law import Outcome, equal
from ridgecheck.laws.trial import Trial
from ridgecheck.operations.engines import reference_formula, slow_oracle
from ridgecheck.operations.fit import FIT, predicted_by_fit
from ridgecheck.operations.operation import Effort, Operation
from ridgecheck.problems.arguments import NEW_ROWS, PENALTY
from ridgecheck.problems.problem import Problem


def exact(problem: Problem, convention: Convention, rounding: Rounding) -> Expected:
    solved = truths(problem, convention, rounding, problem.lam)
    return expected(solved, predictions(problem, solved, problem.X_new), **rank_decision(solved[0]))


PREDICT = Operation(
    name="predict",
    in_words="its prediction",
    is_usual=True,
    further=(PENALTY, NEW_ROWS),
    results=("predictions",),
    capabilities=FIT.capabilities,
    effort=Effort(1800, 14),
    exact=exact,
    in_mpmath=slow_oracle("predict"),
    reference=reference_formula("predict"),
    probing_order=1,
)


@PREDICT.law()
def training_centring(trial: Trial) -> Outcome:
    """New rows are centred with the training means, so each is predicted as it would be alone."""
    rows = np.vstack([trial.problem.X_new, trial.problem.X[:1]])
    together, alone = trial.ask(X_new=rows), trial.ask(X_new=rows[:1])
    return equal(together.value[:1], alone.value, together.error + alone.error)


@PREDICT.law(uses=[FIT])
def agrees_with_fit(trial: Trial) -> Outcome:
    """The predictions are X_new b + b0."""
    answer = trial.ask()
    predicted, error = predicted_by_fit(trial, trial.problem, trial.problem.X_new)
    return equal(answer.value, predicted, answer.error + error)
