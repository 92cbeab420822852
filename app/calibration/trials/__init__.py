"""Trials of the judge: stability, a comparison with another policy, and the golden set.

Their verdicts are repeats, not judgments, so no report, queue or export counts them.
"""
