"""Means, intervals and tests. Pure functions."""
