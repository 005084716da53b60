"""The asv suite run, published with an overview, and served."""
