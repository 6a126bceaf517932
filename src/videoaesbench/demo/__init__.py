"""A small set rendered from a seed, whose keys are true by construction. Not the official set."""

from videoaesbench.demo.cache import render_demo

__all__ = ["render_demo"]
