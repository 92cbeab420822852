"""From judged answers to the matrices that fitting and estimating share."""

from collections.abc import Sequence
from math import log, log1p, sqrt

import numpy as np

from app.calibrating.answers import Judged, Wording, tokens
from app.calibrating.likeness import Floats, Likeness, pieces, stems
from app.calibrating.model import Scaling

# A rare flag, or a signal far outside what was labelled, must not carry an estimate away.
_FURTHEST = 4


def figures_of(answers: Sequence[Judged], wording: Wording) -> list[dict[str, float]]:
    """The judge's figures, and some that any text has."""
    asked, expected = pieces(wording.asked), pieces(wording.expected)
    wanted, rows = expected - asked, []
    for judged in answers:
        said = pieces(judged.answer)
        recall = len(said & wanted) / max(len(wanted), 1)
        rows.append(
            {
                "percent": judged.percent,
                **judged.figures,
                **{f"has.{name}": 1 for name in judged.figures if not name.startswith("flags.")},
                "text.length": log1p(len(tokens(judged.answer))),
                "text.brevity": min(0, log((1 + len(said)) / (1 + len(expected)))),
                "text.recall": recall,
                "text.root_recall": sqrt(recall),
                "text.precision": len(said & wanted) / max(len(said - asked), 1),
                "text.echo": len(said & asked) / max(len(asked), 1),
            }
        )
    return rows


def scaling_of(rows: Sequence[dict[str, float]]) -> Scaling:
    """Figures that never vary are left out."""
    columns = {}
    for name in ("percent", *sorted({name for row in rows for name in row} - {"percent"})):
        values = np.array([_value(row, name) for row in rows])
        if np.nanstd(values) > 1e-9 or name == "percent":
            columns[name] = values
    return Scaling(
        names=list(columns),
        means=[np.nanmean(values) for values in columns.values()],
        deviations=[np.nanstd(values) or 1 for values in columns.values()],
    )


def scaled(rows: Sequence[dict[str, float]], scaling: Scaling) -> Floats:
    """A column of ones, then the figures. One that was not measured counts as its mean."""
    values = np.array([[_value(row, name) for name in scaling.names] for row in rows])
    standard = np.nan_to_num((values - scaling.means) / scaling.deviations)
    return np.column_stack([np.ones(len(rows)), standard.clip(-_FURTHEST, _FURTHEST)])


def _value(row: dict[str, float], name: str) -> float:
    return row.get(name, 0 if name.startswith(("flags.", "has.")) else np.nan)


class Kernels:
    """The ways in which answers to one question can be alike, in the order of `Mixed.variances`."""

    def __init__(self, wording: Wording, answers: Sequence[Judged], design: Floats) -> None:
        self._design = design
        self._texts = [Likeness(cut, wording.asked, [a.answer for a in answers]) for cut in (stems, pieces)]

    def among(self) -> Floats:
        count = len(self._design)
        texts = [likeness.among() for likeness in self._texts]
        return np.array(
            [np.ones((count, count)), _product(self._design, self._design), *texts, np.eye(count)]
        )

    def to(self, answer: str, row: Floats) -> Floats:
        count = len(self._design)
        texts = [likeness.to(answer) for likeness in self._texts]
        return np.array([np.ones(count), _product(row[None], self._design)[0], *texts, np.zeros(count)])

    @staticmethod
    def to_itself(row: Floats) -> Floats:
        return np.array([1, _product(row[None], row[None]).item(), 1, 1, 1])


def _product(left: Floats, right: Floats) -> Floats:
    product: Floats = left[:, 1:] @ right[:, 1:].T / (left.shape[1] - 1)
    return product
