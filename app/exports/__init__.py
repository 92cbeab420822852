"""Stored judgments and comparisons, as files for other tools."""
