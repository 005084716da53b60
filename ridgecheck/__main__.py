"""`python -m ridgecheck`."""

from ridgecheck.cli import main

raise SystemExit(main())
