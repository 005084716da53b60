"""Searching for faults, shrinking them, and summing up. Nothing here prints."""
