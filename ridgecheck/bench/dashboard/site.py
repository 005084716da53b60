"""The dashboard's folder: the overview at the top, and asv's pages under it."""

from pathlib import Path

from ridgecheck.bench.dashboard.checkout import Checkout
from ridgecheck.bench.dashboard.measurements import Run
from ridgecheck.bench.dashboard.offline import AssetsUnavailable, install_assets, localise
from ridgecheck.bench.dashboard.overview import crossover_picture, overview
from ridgecheck.errors import UsageError
from ridgecheck.files import write_atomically

MARKER = ".ridgecheck-dashboard"


def claim(folder: Path) -> None:
    """Make the folder ready. Publishing replaces what is there, so it must be empty or ours."""
    if folder.is_dir() and any(folder.iterdir()) and not (folder / MARKER).exists():
        raise UsageError(
            f"{folder} holds files that are not a dashboard's, and they could be overwritten. "
            "Give --output a new or empty folder."
        )
    write_atomically(folder / MARKER, "`ridgecheck dashboard` replaces what is in this folder.\n")


def build(checkout: Checkout, run: Run, folder: Path, notes: list[str]) -> list[str]:
    """Publish into the folder. Return the notes on the page, which may have gained one."""
    checkout.publish(folder / "asv")
    try:
        localise(folder / "asv", install_assets(checkout.workspace / "assets"))
    except AssetsUnavailable as reason:
        remedy = "Then `ridgecheck dashboard --no-run` makes them work offline."
        notes = [*notes, f"asv's own pages will need the internet, because {reason}. {remedy}"]
    write_atomically(folder / "index.html", overview(run, notes))
    crossover_picture(run).savefig(folder / "crossover.png", dpi=110)
    return notes
