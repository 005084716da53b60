"""Seeing which lines of a Python candidate run, and what its conditions compare."""
