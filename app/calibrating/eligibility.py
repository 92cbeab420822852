"""Whether some labels can be fitted at all."""

from collections.abc import Sequence

from app.calibrating.answers import Example
from app.calibrating.model import MIN_RANDOM
from app.calibrating.report import MIN_LABELS
from app.errors import InvalidError


def check_enough(examples: Sequence[Example]) -> None:
    read = [example for example in examples if not example.by_rule]
    aside = len(examples) - len(read)
    if len(read) < MIN_LABELS:
        raise InvalidError(
            f"Too few labels: a calibration needs {MIN_LABELS} labelled answers, and has {len(read)}."
            + (f" {aside} more are of empty or skipped answers, which no model read." if aside else ""),
            code="too_few_labels",
        )
    if (random := sum(example.random for example in read)) < MIN_RANDOM:
        raise InvalidError(
            f"Too few labels were picked at random: the intervals need {MIN_RANDOM}, and have {random}.",
            code="too_few_random_labels",
        )
    if len({example.human for example in read}) == 1:
        raise InvalidError(
            f"The labels are identical: all give {read[0].human:g} percent. Label better and worse answers too.",
            code="identical_labels",
        )
