"""Choosing problems, and spreading them over processes. Nothing here prints."""
