"""Measure how well a video model sees aesthetics."""
