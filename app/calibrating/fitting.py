"""Choosing, fitting and validating a calibration."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from app.calibrating.answers import Example, Wording
from app.calibrating.conformal import bound, spread_of
from app.calibrating.eligibility import check_enough
from app.calibrating.estimating import Neighbourhood
from app.calibrating.likeness import Floats
from app.calibrating.line import fit_line, line_without
from app.calibrating.mixed import MixedFit, fit_mixed
from app.calibrating.model import MIN_RANDOM, Accuracy, Fit, Model, Spread, Validation

MIXED_FROM = 50
MAX_NEIGHBOURS = 300
"""The newest labels on one question that the mixed model learns from. Older ones test it."""

_QUESTIONS_TO_GENERALISE = 5


@dataclass(frozen=True)
class _Labelled:
    """The examples that a model read, as columns."""

    examples: Sequence[Example]
    raw: Floats
    human: Floats
    random: np.ndarray

    @classmethod
    def of(cls, examples: Sequence[Example]) -> "_Labelled":
        columns = (np.array([getattr(e, name) for e in examples]) for name in ("percent", "human", "random"))
        return cls(examples, *columns)

    def loss(self, percent: Floats) -> float:
        return float(((percent - self.human)[self.random] ** 2).mean())

    def spread(self, percent: Floats, doubt: Floats) -> Spread:
        return spread_of(self.human[self.random], percent[self.random], doubt[self.random])


def fit(examples: list[Example], wordings: dict[str, Wording]) -> Fit:
    """Examples come oldest first. Every one helps the fit; only those picked at random judge it."""
    check_enough(examples)
    places = [at for at, example in enumerate(examples) if not example.by_rule]
    read = _Labelled.of([examples[at] for at in places])
    percent, doubt = line_without(np.arange(len(places)), read.raw, read.human), np.ones(len(places))
    spread = read.spread(percent, doubt)
    model = Model(
        line=fit_line(read.raw, read.human), line_spread=spread, rule_margin=_rule_margin(examples, spread)
    )
    if len(places) >= MIXED_FROM:
        fitted, kept, left_out = _mixed(read.examples, wordings)
        if read.loss(left_out[:, 0]) < read.loss(percent):
            percent, doubt = left_out.T
            spread = read.spread(percent, doubt)
            new = _spread_on_new_questions(_Labelled.of([read.examples[at] for at in kept]), fitted)
            model = model.model_copy(
                update={"mixed": fitted.mixed, "known_spread": spread, "new_spread": new}
            )
    return Fit(
        model=model,
        validation=_validation(read, percent, doubt, spread),
        neighbours=[places[at] for at in kept] if model.mixed else [],
    )


def _mixed(
    examples: Sequence[Example], wordings: Mapping[str, Wording]
) -> tuple[MixedFit, list[int], Floats]:
    """The fit, the examples that it keeps, and each example's estimate from the others."""
    places = defaultdict(list)
    for at, example in enumerate(examples):
        places[example.question].append(at)
    questions = {key: [examples[at] for at in some[-MAX_NEIGHBOURS:]] for key, some in places.items()}
    fitted = fit_mixed(questions, wordings)
    kept = [at for some in places.values() for at in some[-MAX_NEIGHBOURS:]]
    left_out = np.empty((len(examples), 2))
    left_out[kept] = fitted.without_answer
    for key, some in places.items():
        if older := some[:-MAX_NEIGHBOURS]:
            neighbourhood = Neighbourhood(fitted.mixed, wordings[key], questions[key])
            left_out[older] = [neighbourhood.predict(examples[at]) for at in older]
    return fitted, kept, left_out


def _spread_on_new_questions(kept: _Labelled, fitted: MixedFit) -> Spread | None:
    """None unless the mixed model beats the line on whole questions that are left out."""
    keys, folds = np.unique([example.question for example in kept.examples], return_inverse=True)
    if len(keys) < _QUESTIONS_TO_GENERALISE or kept.random.sum() < MIN_RANDOM:
        return None
    percent, doubt = fitted.without_question.T
    if kept.loss(percent) >= kept.loss(line_without(folds, kept.raw, kept.human)):
        return None
    return kept.spread(percent, doubt)


def _rule_margin(examples: Sequence[Example], line_spread: Spread) -> float:
    """How far above the rule's score people go. Until that is known, the line's margin stands in."""
    errors = np.array([max(0, e.human - e.percent) for e in examples if e.by_rule and e.random])
    return bound(errors) if len(errors) >= MIN_RANDOM else float(errors.max(initial=line_spread.margin))


def _validation(read: _Labelled, percent: Floats, doubt: Floats, spread: Spread) -> Validation:
    raw, human, percent, doubt = (column[read.random] for column in (read.raw, read.human, percent, doubt))
    gains = np.abs(raw - human) - np.abs(percent - human)
    return Validation(
        labels=len(human),
        raw=_accuracy(raw, human),
        calibrated=_accuracy(percent, human),
        gain=gains.mean().round(2),
        gain_error=(gains.std(ddof=1) / len(gains) ** 0.5).round(2),
        mean_width=np.mean([e.high - e.low for e in map(spread.around, percent, doubt)]).round(2),
    )


def _accuracy(percent: Floats, human: Floats) -> Accuracy:
    varies = min(percent.std(), human.std()) > 1e-9
    return Accuracy(
        mean_error=np.abs(percent - human).mean().round(2),
        pearson=np.corrcoef(percent, human)[0, 1].round(4) if varies else None,
    )
