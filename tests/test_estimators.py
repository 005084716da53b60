"""Valid estimators of real libraries pass as they are."""

import pytest

from ridgecheck import UsageError, check
from tests.checking import quick

pytest.importorskip("sklearn")
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import ElasticNet, Lasso, Ridge, RidgeCV
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler


@pytest.mark.parametrize(
    ("estimator", "only"),
    [
        (Ridge(copy_X=False), "predict.inputs_unchanged"),
        (KernelRidge(kernel="precomputed"), "kernel.matches_oracle"),
        (RidgeCV(scoring="neg_mean_absolute_error"), "predict.matches_oracle"),
    ],
    ids=str,
)
@pytest.mark.slow
def test_a_valid_estimator_passes(estimator, only):
    report = quick(estimator, only=only)
    assert report.passed, str(report)
    assert "select" not in map(str, report.declaration.supports)


@pytest.mark.slow
def test_a_pipeline_gets_weights_and_many_targets():
    pipeline = Pipeline([("scale", StandardScaler()), ("ridge", Ridge())])
    report = quick(pipeline, standardize="population", only="matches_oracle")
    assert report.passed, str(report)
    assert min(report.tally.coverage[name] for name in ("sample_weight", "multi_target")) > 20


@pytest.mark.parametrize(
    "estimator", [Lasso, Ridge(positive=True), KernelRidge(kernel="rbf")], ids=str
)
@pytest.mark.slow
def test_another_model_is_told_so(estimator):
    with pytest.raises(UsageError, match="not linear ridge"):
        quick(estimator)


@pytest.mark.slow
def test_an_elastic_net_without_its_lasso_part_passes_under_its_own_objective():
    report = check(ElasticNet(l1_ratio=0), profile="quick", only="fit.matches_oracle")
    assert (report.flags["penalty"], report.other.verdict) == ("mean", "passed")


@pytest.mark.parametrize("options", [{"cv": 5}, {"alpha_per_target": True}], ids=str)
def test_a_tuner_is_not_held_to_a_criterion_that_is_not_its_own(options):
    report = quick(RidgeCV(**options), only="fit.normal_equations")
    assert report.passed, str(report)
    assert list(map(str, report.declaration.supports)) == ["fit", "predict", "tuned"]
