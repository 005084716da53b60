"""Mending the pages that asv publishes."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

from markupsafe import Markup

from ridgecheck.bench.records import Record
from ridgecheck.bench.tables import accusations

# As seen from asv's folder. asv adds the first eight characters of the hash.
COMMIT_URL = "../commits.html#"
# Each table sorts itself on arrival and adds that to the browser's history, so Back returns to it.
SORTING = {
    "regressions.js": ("window.location.hash = new_hash;", "window.location.replace(new_hash);"),
    "summarylist.js": (
        "[data.direction];\n            window.location.hash = $.asv.format_hash_string(info);",
        "[data.direction];\n            window.location.replace($.asv.format_hash_string(info));",
    ),
}
FEED = (
    '<link rel="alternate" type="application/atom+xml" title="Regressions" href="regressions.xml"/>'
)
FAULTS_TAB = Markup(
    '<li><a href="../#faults" style="color: #b3261e" title="{}">Solvers at fault: {}</a></li>'
)
LAST_TAB = '<li id="nav-li-graphdisplay">'


def mend(site: Path, records: Sequence[Record]) -> None:
    for name, (old, new) in SORTING.items():
        _replace(site / name, old, new)
    script = (files("ridgecheck.bench.dashboard") / "asv_plots.js").read_text(encoding="utf-8")
    style = "<style>.feed-div { display: none; }</style>"
    _replace(site / "index.html", FEED, "")
    _replace(site / "index.html", "</head>", f"{style}<script>{script}</script></head>")

    if faulty := [record for record in records if record.fault]:
        reasons = "\n".join(f"{line.text} {line.detail}" for line in accusations(faulty))
        tab = str(FAULTS_TAB.format(reasons, len(faulty)))
        _replace(site / "index.html", LAST_TAB, tab + LAST_TAB)
    # The graphs go by position, so these files hold every label.
    for path in (site / "index.json", *site.glob("graphs/**/summary.json")):
        for record in faulty:
            _replace(path, repr(record.name), repr(f"{record.name} ({record.fault})"))


def _replace(path: Path, old: str, new: str) -> None:
    path.write_text(path.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
