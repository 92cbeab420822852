"""How far a judge agrees with people, and whether another agrees better."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from app.calibrating import bootstrap
from app.calibrating.bootstrap import figure
from app.calibrating.report import (
    MIN_LABELS,
    Agreement,
    Difference,
    Figure,
    Figures,
    Group,
    Length,
    Pair,
    Points,
)


def measure(pairs: list[Pair], least: int = MIN_LABELS) -> Agreement:
    """Correlations are withheld under `least` answers."""
    groups: defaultdict[str, defaultdict[str, list[Pair]]] = defaultdict(lambda: defaultdict(list))
    for pair in pairs:
        for division, key in pair.groups.items():
            groups[division][key].append(pair)
    overall = _of(pairs, least)
    by = {
        division: [
            Group(key=key, **dict(overall if len(members) == len(pairs) else _of(members, least)))
            for key, members in sorted(divided.items(), key=lambda item: (-len(item[1]), item[0]))
        ]
        for division, divided in groups.items()
    }
    return Agreement(
        **dict(overall), points=_points(pairs), raters=_raters(pairs), length=_length(pairs), by=by
    )


def compare(before: list[float], after: list[float], human: list[float]) -> Difference:
    """Resamples answers, not judges, so that an answer which is hard for both cancels out."""

    def change(statistic: bootstrap.Statistic) -> Figure:
        def changed(old: Any, new: Any, people: Any, axis: int = -1) -> Any:
            return statistic(new, people, axis) - statistic(old, people, axis)

        least = MIN_LABELS if statistic is bootstrap.pearson else 1
        return figure(changed, np.array(before), np.array(after), np.array(human), least=least)

    error = change(bootstrap.mean_error)
    return Difference(
        labels=len(human),
        before=_figures(before, human),
        after=_figures(after, human),
        mean_error=error,
        pearson=change(bootstrap.pearson),
        percent=change(bootstrap.bias),
        better="after" if (error.high or 0) < 0 else "before" if (error.low or 0) > 0 else "unclear",
    )


def _of(pairs: Sequence[Pair], least: int) -> Figures:
    return _figures([pair.judge for pair in pairs], [pair.human for pair in pairs], least)


def _figures(judge: Sequence[float], human: Sequence[float], least: int = MIN_LABELS) -> Figures:
    columns = np.array(judge), np.array(human)
    return Figures(
        labels=len(judge),
        too_early=len(judge) < MIN_LABELS,
        pearson=figure(bootstrap.pearson, *columns, least=least),
        spearman=figure(bootstrap.spearman, *columns, least=least),
        kappa=figure(bootstrap.kappa, *columns, least=least),
        mean_error=figure(bootstrap.mean_error, *columns, least=1),
        bias=figure(bootstrap.bias, *columns, least=1),
    )


def _points(pairs: Sequence[Pair]) -> Points:
    """The points of one answer are not independent, so whole answers are resampled."""
    marked = [pair.marks for pair in pairs if pair.marks]
    if not marked:
        nothing = Figure(reason="No label marks single points.")
        return Points(marked=0, precision=nothing, recall=nothing)
    kinds = ((True, True), (True, False), (False, True))
    rightly, wrongly, missed = (np.array([marks.count(kind) for marks in marked]) for kind in kinds)
    return Points(
        marked=sum(map(len, marked)),
        precision=figure(
            bootstrap.ratio,
            rightly,
            rightly + wrongly,
            least=1,
            undefined="The judge credited no marked point.",
        ),
        recall=figure(
            bootstrap.ratio, rightly, rightly + missed, least=1, undefined="People marked no point as made."
        ),
    )


def _raters(pairs: Sequence[Pair]) -> Figures:
    """Each answer counts once. Where it has more than two raters, the pairs of them take turns."""
    scores = []
    for turn, pair in enumerate(pair for pair in pairs if len(pair.raters) > 1):
        names = sorted(pair.raters)
        first = turn % len(names)
        second = (first + 1 + turn // len(names) % (len(names) - 1)) % len(names)
        scores.append([pair.raters[names[at]] for at in sorted((first, second))])
    return _figures([first for first, _ in scores], [second for _, second in scores])


def _length(pairs: Sequence[Pair]) -> Length:
    correlation = figure(
        bootstrap.spearman,
        np.array([pair.length for pair in pairs]),
        np.array([round(pair.judge - pair.human, 6) for pair in pairs]),
        undefined="The lengths or the errors do not vary.",
    )
    low, high = correlation.low, correlation.high
    if low is None or high is None:
        return Length(correlation=correlation, favours=None)
    return Length(correlation=correlation, favours="long" if low > 0 else "short" if high < 0 else "neither")
