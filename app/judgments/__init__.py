"""Judgments: accepting an answer, judging it, and reading the result."""
