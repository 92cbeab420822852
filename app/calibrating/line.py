"""Fitting the straight line."""

import numpy as np
from numpy.typing import NDArray

from app.calibrating.likeness import Floats
from app.calibrating.model import Line


def fit_line(raw: Floats, human: Floats) -> Line:
    intercept, slope = _solved(_terms(raw, human).sum(0))
    return Line(intercept=intercept, slope=slope)


def line_without(folds: NDArray[np.intp], raw: Floats, human: Floats) -> Floats:
    """Each answer's estimate by the line that is fitted to the other folds."""
    terms = _terms(raw, human)
    own = np.zeros((folds.max() + 1, terms.shape[1]))
    np.add.at(own, folds, terms)
    intercept, slope = _solved((terms.sum(0) - own[folds]).T)
    estimates: Floats = (intercept + slope * raw).clip(0, 100)
    return estimates


def _terms(raw: Floats, human: Floats) -> Floats:
    return np.column_stack([np.ones(len(raw)), raw, human, raw * raw, raw * human])


def _solved(sums: Floats) -> tuple[Floats, Floats]:
    """Least squares with a slope of at least 0. Where the judge's scores do not vary, it is level."""
    x, y, xx, xy = sums[1:] / sums[0]
    variance = xx - x * x
    slope = np.where(variance > 1e-6, np.maximum(xy - x * y, 0) / np.maximum(variance, 1e-6), 0)
    return y - slope * x, slope
