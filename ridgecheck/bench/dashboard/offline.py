"""Making asv's published pages work with no network."""

import re
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

# By the name of the file that asv asks a CDN for, its place in node_modules.
ASSETS = {
    "bootstrap.min.css": "bootstrap/dist/css/bootstrap.min.css",
    "bootstrap.min.js": "bootstrap/dist/js/bootstrap.min.js",
    "jquery-3.3.1.min.js": "jquery/dist/jquery.min.js",
    "jquery.flot.categories.min.js": "flot/jquery.flot.categories.js",
    "jquery.flot.min.js": "flot/jquery.flot.js",
    "jquery.flot.orderBars.js": "flot-orderbars/js/jquery.flot.orderBars.js",
    "jquery.flot.selection.min.js": "flot/jquery.flot.selection.js",
    "jquery.flot.time.min.js": "flot/jquery.flot.time.js",
    "md5.min.js": "blueimp-md5/js/md5.min.js",
    "stupidtable.min.js": "stupid-table-plugin/stupidtable.min.js",
}
# The integrity hashes go too: npm's copies are not byte for byte the CDNs', and npm checks its own.
REMOTE_FILE = re.compile(r'"https://[^"]*/([^"/]+)" integrity="[^"]*" crossorigin="anonymous"')
# The plugin that sets bars side by side subtracts their labels, and NaN would blank the chart.
BAR_SPACING = "pixelInXWidthEquivalent = AxeSize / gridDimSize"
NPM_SECONDS = 120


class AssetsUnavailable(Exception):
    """The message says why, and what to do."""


def install_assets(folder: Path) -> Path:
    """Return a node_modules with the assets, which npm fetches only the first time."""
    modules, manifest = folder / "node_modules", folder / "package.json"
    wanted = (files("ridgecheck.bench.dashboard") / "package.json").read_bytes()
    present = all((modules / place).is_file() for place in ASSETS.values())
    if present and manifest.is_file() and manifest.read_bytes() == wanted:
        return modules
    if (npm := shutil.which("npm")) is None:
        raise AssetsUnavailable("npm is not on PATH; install Node.js")
    shutil.rmtree(modules, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    manifest.write_bytes(wanted)
    options = ["--ignore-scripts", "--no-package-lock", "--no-audit", "--no-fund"]
    try:
        subprocess.run(
            [npm, "install", "--prefer-offline", "--fetch-retries=0", *options],
            cwd=folder,
            check=True,
            capture_output=True,
            timeout=NPM_SECONDS,
        )
    except subprocess.SubprocessError as error:
        raise AssetsUnavailable(
            f"`npm install` failed in {folder}; it must reach its registry once"
        ) from error
    return modules


def localise(site: Path, modules: Path) -> None:
    """Copy the assets into asv's site, and point its page at the copies."""
    page = site / "index.html"
    html = page.read_text(encoding="utf-8")
    if unknown := set(REMOTE_FILE.findall(html)) - set(ASSETS):
        raise AssetsUnavailable(
            f"this release of asv loads {', '.join(sorted(unknown))}; install asv 0.6.6"
        )
    (site / "vendor").mkdir()
    for name, place in ASSETS.items():
        source = (modules / place).read_text(encoding="utf-8")
        mended = source.replace(BAR_SPACING, f"{BAR_SPACING} || 0")
        (site / "vendor" / name).write_text(mended, encoding="utf-8")
    html = REMOTE_FILE.sub(r'"vendor/\1"', html)
    page.write_text(html, encoding="utf-8")
