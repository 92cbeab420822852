"""Measuring the strategies on pairs that people have judged."""
