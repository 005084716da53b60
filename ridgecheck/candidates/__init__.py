"""The code under test: declaring it, finding it, and calling it safely."""
