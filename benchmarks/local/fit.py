"""Fitting the credit model. Each figure may count in one direction only, which keeps it from learning a file."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from app.local.credit import Condition, CreditModel
from app.local.rules import WRONG
from benchmarks.local.answers import EXAMPLES

FITTED_TO = (EXAMPLES, "ads_zh", "le_zh", "saf")
"""The sets whose licences ask no more than credit. Any other is only measured on."""
SAYS_NOTHING = ("none", "plea", "echo", "elsewhere", "nearby")
SAYS_WRONG = ("wrong", "opposite", "keywords")


@dataclass(frozen=True)
class Design:
    conditions: dict[str, str]
    """The figures of each condition. A minus marks one that counts against, a tilde one that may do either."""
    nothing: float
    full: float
    """The strengths that count as no credit and as full credit while fitting."""
    shrinkage: float
    right: float
    related: float
    """On the examples: the least credit for a point that is made, and the most for one that an answer omits."""
    wrong: float
    people: float
    """The weight of agreeing with people, beside that of getting the examples right."""
    refusals: float


MADE = Design(
    {
        "said": "tokens sentence_tokens own_tokens own_terms entailed passage_entails translation_entails "
        "fullness ~translated -item_missing -rival_tokens -lag",
        "unopposed": "passage_entails -passage_contradicts -sentence_contradicts -opposed -mean_opposed "
        "-belied -denial -disagrees",
        "on_topic": "similarity question_similarity gain best_tokens best_entailed best_cosine mean_entailed "
        "novelty borne_out ~translated",
    },
    nothing=0.2,
    full=0.7,
    shrinkage=1e-4,
    right=1,
    related=0.1,
    wrong=0,
    people=0,
    refusals=3,
)
NEAR = Design(
    {
        "said": "tokens sentence_tokens recall entailed ~translated -item_missing",
        "unopposed": "-passage_contradicts -sentence_contradicts -most_opposed -mean_opposed -belied -denial "
        "-disagrees",
    },
    nothing=0.1,
    full=0.9,
    shrinkage=4e-3,
    right=0.5,
    related=0.6,
    wrong=0.3,
    people=1,
    refusals=1,
)


class Table:
    """A row for each key point of each answer."""

    def __init__(self, read):
        rows = [
            (at, answer, lead, reading.figures | lead.figures, answer.marks[n : n + 1])
            for at, (answer, reading) in enumerate(read)
            for n, lead in enumerate(reading.points)
        ]
        owners, answers, leads, figures, marks = zip(*rows, strict=True)
        self.owner, self.marks = np.array(owners), np.array(marks)
        self.kinds = np.array([answer.kind for answer in answers])
        self.figures = {name: np.array([row[name] for row in figures]) for name in figures[0]}
        self.free = np.array([lead.rule is None for lead in leads])
        self.settled = np.array([float(lead.rule == "made") for lead in leads])
        self.counts = np.bincount(self.owner)
        self.penalties = np.array([len({p.quote for p in r.points if p.rule in WRONG}) for _, r in read])
        self.human = np.array([answer.human or 0 for answer, _ in read])
        sources = np.array([answer.source for answer, _ in read])
        self.sets = [sources == source for source in sorted(set(sources) - {EXAMPLES})]


def fit(read):
    """The credit model for pairs of an answer and its reading."""
    read = [(answer, reading) for answer, reading in read if answer.source in FITTED_TO]
    table = Table(read)
    made, near = _fit_conditions(table, MADE), _fit_conditions(table, NEAR)
    return CreditModel(fitted_to=sorted({answer.source for answer, _ in read}), made=made, near=near)


def _fit_conditions(table, design):
    columns = [(at, name) for at, names in enumerate(design.conditions.values()) for name in names.split()]
    figures = np.column_stack([table.figures[name.lstrip("-~")] for _, name in columns])
    centre, spread = figures.mean(0), figures.std(0) + 0.05
    scaled, count = (figures - centre) / spread, len(design.conditions)
    member = np.eye(count)[[at for at, _ in columns]]

    def forward(values):
        chances = expit(scaled @ (member * values[count:, None]) + values[:count])
        return chances, (chances.prod(1) - design.nothing) / (design.full - design.nothing)

    def objective(values):
        chances, raw = forward(values)
        loss, slope = _on_examples(table, design, raw)
        disagreement, pull = _on_people(table, raw)
        slope = (slope + design.people * pull) * chances.prod(1) / (design.full - design.nothing)
        slopes, weights = slope[:, None] * (1 - chances), values[count:]
        loss += design.people * disagreement + design.shrinkage * weights @ weights
        return loss, np.r_[
            slopes.sum(0), (scaled.T @ slopes * member).sum(1) + 2 * design.shrinkage * weights
        ]

    signs = [{"-": -1, "~": 0}.get(name[0], 1) for _, name in columns]
    bounds = [(None, None)] * count + [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    start = np.r_[0, [3] * (count - 1), 0.15 * np.array(signs)]
    values = minimize(objective, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return _conditions(design, columns, values, centre, spread)


def _conditions(design, columns, values, centre, spread):
    """The fitted values, put in terms of the figures as they come."""
    weights, conditions = values[len(design.conditions) :] / spread, {}
    for at, title in enumerate(design.conditions):
        own = [n for n, column in enumerate(columns) if column[0] == at]
        rounded = {columns[n][1].lstrip("-~"): round(weights[n], 3) for n in own}
        conditions[title] = Condition(
            bias=round(values[at] - weights[own] @ centre[own], 3),
            weights={name: weight for name, weight in rounded.items() if weight},
        )
    return conditions


def _on_examples(table, design, raw):
    """The mean square by which credit is outside what the marks allow, and its slope."""
    refused = np.isin(table.kinds, SAYS_NOTHING) | (table.marks == "x")
    most = np.where(refused, -0.03, np.where(np.isin(table.kinds, SAYS_WRONG), design.wrong, design.related))
    errors = np.where(table.marks == "+", np.minimum(raw - design.right, 0), np.maximum(raw - most, 0))
    counted = (table.marks != "") & table.free
    weights = counted * np.where(refused, design.refusals, 1) / counted.sum()
    return weights @ errors**2, 2 * weights * errors


def _on_people(table, raw):
    """Over the sets, the sum of 1 - Pearson's r and of half the squared bias, and its slope."""
    # A tenth of the slope is kept beyond the limits of credit, so that no row is stuck there.
    inside = (raw > 0) & (raw < 1)
    credits = np.where(table.free, 0.9 * raw.clip(0, 1) + 0.1 * raw, table.settled)
    scores = (np.bincount(table.owner, credits) - table.penalties) / table.counts
    loss, slope = 0.0, np.zeros(len(scores))
    for chosen in table.sets:
        ours, theirs = np.maximum(scores[chosen], -0.1), table.human[chosen]
        bias, ours, theirs = ours.mean() - theirs.mean(), ours - ours.mean(), theirs - theirs.mean()
        norms = np.linalg.norm(ours) * np.linalg.norm(theirs)
        r = ours @ theirs / norms
        loss += 1 - r + bias**2 / 2
        slope[chosen] = r * ours / (ours @ ours) - theirs / norms + bias / len(ours)
    slope = (slope * (scores > -0.1) / table.counts)[table.owner]
    return loss, slope * table.free * (0.9 * inside + 0.1)
