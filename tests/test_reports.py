"""JSON, JUnit and HTML, with hostile text in them."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from ridgecheck import Candidate, check
from tests.browser import offline_visit
from tests.zoo.correct_fits import svd

HOSTILE = "</title><script>document.title='owned'</script><img src=x>]]>\x1b[2J\x00 $x$ \ud800"


@pytest.fixture(scope="module")
def report():
    def fit(X, y, lam):
        if len(X) == 3:
            raise ValueError(HOSTILE)
        return svd(X, y, lam) * (np.nan if X.shape[1] == 2 else 1)

    return check(Candidate(fit=fit, name=HOSTILE), profile="quick")


def test_json_is_strict_and_has_the_documented_fields(report):
    document = json.loads(report.to_json(), parse_constant=pytest.fail)
    assert (document["schema"], document["verdict"], document["grade"]) == (1, "failed", None)
    assert (document["candidate"], document["seed"]) == (HOSTILE, 0)
    for row in document["checks"]:
        assert row["informative"] <= row["cases"]
        assert bool(row["reason"]) == (row["status"] != "passed")
        assert row["informative"] or row["status"] == "skipped"


def test_junit_counts_match_the_checks(report):
    suite = ElementTree.fromstring(report.to_junit().encode()).find("testsuite")
    statuses = [row.status for row in report.checks]
    counts = [int(suite.get(name)) for name in ("tests", "failures", "skipped")]
    assert counts == [len(statuses), statuses.count("failed"), statuses.count("skipped")]
    assert "<script>" in suite.find("testcase[@name='fit.returns']/failure").text


def test_text_cannot_drive_a_terminal(report):
    assert "\x1b" not in str(report)
    assert r"\x1b[2J" in str(report)


def test_the_page_stands_alone_and_keeps_text_as_text(report, tmp_path):
    (tmp_path / "report.html").write_text(report.to_html(), encoding="utf-8")
    with offline_visit((tmp_path / "report.html").as_uri()) as visit:
        page = visit.page
        assert page.inner_text("h1").startswith("FAILED </title><script>")
        assert page.locator("main script, img").count() == 0
        assert "import numpy as np" in page.locator("pre").first.inner_text()
        assert page.locator(".map .kept").count() > 20
        assert f"numpy {np.__version__}" in page.inner_text("main")
        for link in page.locator("nav a").all():
            assert page.locator(link.get_attribute("href")).count() == 1
        page.locator("button.copy").first.click()
        page.wait_for_selector("button.copy:text('Copied')")
        page.set_viewport_size({"width": 390, "height": 800})
        page.emulate_media(color_scheme="dark")
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 30)"
        assert "not declared" in page.inner_text("main")
        assert visit.problems == []
