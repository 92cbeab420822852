"""Trying the configured models, for `answer-judge check`."""
