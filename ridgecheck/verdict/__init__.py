"""Exact answers, error bounds and grades. docs/verdicts.md derives the bounds."""
