"""Judge every built-in library: python -m tests.proof.scoreboard > docs/scoreboard.md"""

import argparse
import sys
from contextlib import redirect_stdout
from fnmatch import fnmatch
from importlib.metadata import PackageNotFoundError
from pathlib import Path
from subprocess import CalledProcessError

from ridgecheck import UsageError
from ridgecheck.candidates.builtin import BUILT_IN
from tests.proof.scoreboard.judging import judged
from tests.proof.scoreboard.page import Unpublishable, render

# JAX compiles again for each shape, which makes a longer run slow.
ALWAYS_QUICK = {"jax.solve"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--profile", default="default")
    parser.add_argument("--only", default="*", help="a glob over the built-in names")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--keep", type=Path, help="a folder of results, to reword without a run")
    arguments = parser.parse_args()
    rows = []
    for name in BUILT_IN:
        if name.startswith("reference.") or not fnmatch(name, arguments.only):
            continue
        profile = "quick" if name in ALWAYS_QUICK else arguments.profile
        try:
            rows.append(judged(name, profile, arguments.jobs, arguments.keep))
        except (UsageError, PackageNotFoundError, FileNotFoundError, CalledProcessError) as error:
            print(f"{name} is left out: {error}", file=sys.stderr)
    try:
        with redirect_stdout(sys.stderr):  # what a library prints is no part of the page
            page = render(rows, arguments.profile)
    except Unpublishable as error:
        sys.exit(str(error))
    print(page)


if __name__ == "__main__":
    main()
