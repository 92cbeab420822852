"""Whole interviews, and their reports."""
