"""A report works without its sender's machine, and in a notebook."""

import shlex
import shutil
from html import unescape

import numpy as np
import pytest

from ridgecheck import UsageError, check, load_case, probe
from ridgecheck.explain import clock
from ridgecheck.search.running import Progress
from tests.conftest import Folder
from tests.zoo.correct_fits import svd

pytestmark = pytest.mark.usefixtures("short_sweep")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("ridge.v2.py", "lam *= 1 + (len(y) == 3)"),
        ("my code/ridge.py", "if len(y) > 4096: lam *= 2"),
        ("mine.py", "if len(y) > 250 and np.allclose(X.std(axis=0), 1, 0, 1e-12): lam *= 2"),
    ],
)
@pytest.mark.sampled(3)
def test_the_snippet_and_the_replay_run_elsewhere_as_printed(folder, tmp_path_factory, name, body):
    target = f"{folder.path}/{folder.solver(body, name)}"
    _, report = folder.check(
        target, "--only", "matches_oracle", "-x", "--cases", "cases", profile="default"
    )
    finding = report["findings"][0]
    elsewhere = Folder(tmp_path_factory.mktemp("elsewhere"))
    elsewhere.solver(body, name)
    shutil.rmtree(folder.path)
    elsewhere.write("snippet.py", finding["snippet"])
    assert "ridgecheck" not in finding["snippet"]
    assert finding["replay"] in report["text"]
    assert "AssertionError" in elsewhere.python("-B", "snippet.py").stderr
    assert elsewhere.run(*shlex.split(finding["replay"])[1:]).returncode == 1
    elsewhere.solver("", name)
    assert elsewhere.python("-B", "snippet.py").returncode == 0
    assert elsewhere.run(*shlex.split(finding["replay"])[1:]).returncode == 0


def test_a_damaged_token_gets_a_message():
    with pytest.raises(UsageError, match="damaged"):
        load_case("case:abcd")


def test_a_function_that_cannot_be_imported_goes_into_its_snippet():
    def fit(X, y, lam):
        return svd(X, y, np.float64(lam) * (1 + (len(y) == 2)))

    report = check(fit, profile="quick", only="matches_oracle")
    (finding,) = report.to_dict()["findings"]
    assert (finding["replay"], "TARGET" in str(report)) == (None, False)
    with pytest.raises(AssertionError):
        exec(finding["snippet"], {})
    assert report.to_html() in unescape(report._repr_html_())


def test_probe_is_a_function_whose_options_declare_the_objective():
    def fit(X, y, lam):
        return svd(X, y, 2 * len(y) * lam)

    found = probe(fit)
    assert found.flags == "--intercept none --penalty '2*n*lam'"
    assert check(fit, profile="quick", only="row_space", **found.options).passed
    assert not probe(lambda X, y, lam: svd(X, y, lam) ** 3 / np.sum(y * y))


def test_long_shrinking_is_announced_and_ends_with_the_same_verdict(monkeypatch):
    class Listener(Progress):
        def explaining(self, most_seconds):
            heard.append(most_seconds)

    heard = []
    monkeypatch.setattr(clock, "ANNOUNCED_AFTER", -1)
    monkeypatch.setattr(clock, "STAGE_SECONDS", -1)
    report = check(lambda X, y, lam: svd(X, y, lam * 1.001), profile="quick", progress=Listener())
    assert (report.verdict, heard) == ("failed", [clock.MOST_SECONDS])
    assert "a smaller case may exist" in str(report)
