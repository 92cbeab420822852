"""Statistics over the last axis, so that a thousand resamples are one call, and their intervals."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats
from sklearn.metrics import cohen_kappa_score

from app.calibrating.report import MIN_LABELS, Figure, too_early

Statistic = Callable[..., Any]

_RESAMPLES = 1000
_CELLS_AT_ONCE = 500_000
_LEAST_DEFINED = 0.9
_FLAT = "The scores do not vary."


def pearson(x: Any, y: Any, axis: int = -1) -> Any:
    return stats.pearsonr(x, y, axis=axis).statistic


def spearman(x: Any, y: Any, axis: int = -1) -> Any:
    return pearson(stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis)


def kappa(x: Any, y: Any, axis: int = -1) -> Any:
    """With quadratic weights. scikit-learn takes one sample at a time, so resamples use the closed form."""
    x, y = np.floor(x / 10 + 0.5), np.floor(y / 10 + 0.5)
    if x.ndim == 1:
        return cohen_kappa_score(x, y, labels=range(11), weights="quadratic")
    by_chance = x.var(axis) + y.var(axis) + (x.mean(axis) - y.mean(axis)) ** 2
    return 1 - ((x - y) ** 2).mean(axis) / by_chance


def mean_error(x: Any, y: Any, axis: int = -1) -> Any:
    return np.abs(x - y).mean(axis)


def bias(x: Any, y: Any, axis: int = -1) -> Any:
    return (x - y).mean(axis)


def ratio(part: Any, whole: Any, axis: int = -1) -> Any:
    return part.sum(axis) / whole.sum(axis)


def figure(statistic: Statistic, *columns: Any, least: int = MIN_LABELS, undefined: str = _FLAT) -> Figure:
    """The statistic if there are `least` answers, and its interval if there are `MIN_LABELS`."""
    count = len(columns[0])
    if count < least:
        return Figure(reason=too_early(count))
    # Scores that do not vary give NaN with a warning, in the sample or in a resample.
    with warnings.catch_warnings(action="ignore"):
        value = float(statistic(*columns))
        if not np.isfinite(value):
            return Figure(reason=undefined)
        if count < MIN_LABELS:
            return Figure(value=round(value, 4), reason=too_early(count))
        resampled = stats.bootstrap(
            columns,
            statistic,
            paired=True,
            vectorized=True,
            n_resamples=_RESAMPLES,
            batch=max(1, _CELLS_AT_ONCE // count),
            method="percentile",
            random_state=np.random.default_rng(0),
        ).bootstrap_distribution
    defined = resampled[np.isfinite(resampled)]
    if len(defined) < _LEAST_DEFINED * _RESAMPLES:
        return Figure(value=round(value, 4), reason="Too few scores differ to give an interval.")
    low, high = np.percentile(defined, [2.5, 97.5]).round(4)
    return Figure(value=round(value, 4), low=low, high=high)
