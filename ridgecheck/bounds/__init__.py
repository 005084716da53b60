"""Exact answers and error bounds that operations share. docs/verdicts.md derives them."""
