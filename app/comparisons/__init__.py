"""Comparing and ranking answers."""
