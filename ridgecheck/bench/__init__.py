"""Workloads, and the tools that time them."""
