"""The dashboard's folder: the overview at the top, and asv's pages under it."""

from pathlib import Path

from ridgecheck.bench.dashboard import asv_pages, regressions, running
from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.measurements import Run
from ridgecheck.bench.dashboard.offline import AssetsUnavailable, install_assets, localise
from ridgecheck.bench.dashboard.overview import crossover_picture, overview
from ridgecheck.bench.dashboard.solvers import records
from ridgecheck.bench.dashboard.store import list_every_solver, result_files
from ridgecheck.errors import UsageError
from ridgecheck.files import write_atomically
from ridgecheck.pages.rendering import render

MARKER = ".ridgecheck-dashboard"


def claim(folder: Path) -> None:
    """Make the folder ready. Publishing replaces what is there, so it must be empty or ours."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UsageError(
            f"{folder} holds files that are not a dashboard's, and they could be overwritten. "
            "Give --output a new or empty folder."
        )
    write_atomically(folder / MARKER, "`ridgecheck dashboard` replaces what is in this folder.\n")


def build(checkout: Checkout, run: Run, folder: Path, *, measure: bool) -> list[str]:
    """Publish into the folder, and return the notes on the page.

    With `measure`, what looks like a regression is timed again.
    """
    notes, shown = [], checkout.results_to_show()
    if checkout.uncommitted in shown:
        notes.append(
            "The run includes changes that were not committed, so it is not in the history."
        )
    history = next(results for results in shown if any(result_files(results)))
    list_every_solver(history)
    running.publish(checkout, history, folder / "asv")
    regressions.sift(checkout, folder / "asv", measure=measure)
    asv_pages.mend(folder / "asv", records(run))
    try:
        localise(folder / "asv", install_assets(checkout.workspace / "assets"))
    except AssetsUnavailable as reason:
        remedy = "Then `ridgecheck dashboard --no-run` makes them work offline."
        notes.append(f"asv's own pages will need the internet, because {reason}. {remedy}")
    commits = checkout.describe({file.commit for file in result_files(history)})
    write_atomically(
        folder / "commits.html", render("ridgecheck.bench", "commits.html", commits=commits)
    )
    write_atomically(folder / "index.html", overview(run, notes))
    crossover_picture(run).savefig(folder / "crossover.png", dpi=110)
    return notes
