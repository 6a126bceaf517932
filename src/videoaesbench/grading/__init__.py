"""Prompts, reading a reply and judges' verdicts. Pure functions."""
