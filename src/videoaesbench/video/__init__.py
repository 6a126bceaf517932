"""Choosing, decoding and caching frames."""
