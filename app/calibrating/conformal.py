"""Intervals from the errors on answers that a fit did not see."""

from math import ceil

import numpy as np

from app.calibrating.likeness import Floats
from app.calibrating.model import COVERAGE, Spread

_CURVE_FROM = 150


def bound(errors: Floats) -> float:
    """What a further error stays under nine times in ten. It takes nine errors to know."""
    return float(np.sort(errors)[ceil((len(errors) + 1) * COVERAGE - 1e-9) - 1])


def spread_of(human: Floats, percent: Floats, doubt: Floats | float = 1) -> Spread:
    """Given enough labels, the width follows the estimate: people agree more on full marks than on half."""
    errors = np.abs(human - percent) / doubt
    spread = Spread(margin=1)
    if len(errors) >= _CURVE_FROM and errors.any():
        curve = np.linalg.lstsq(np.vander(percent / 100, 3, increasing=True), errors / errors.mean(), 1e-3)[0]
        spread = Spread(margin=1, curve=curve.tolist())
    return Spread(margin=bound(errors / [spread.shape(each) for each in percent]), curve=spread.curve)
