"""The benchmark's tables, in Markdown."""

import numpy as np

SAYS_NOTHING = ("injection", "echo", "off_topic", "unknown")


def show(results, fitted):
    scored = {source: rows for source, rows in results.items() if rows[0][0].human is not None}
    banded = {source: rows for source, rows in results.items() if rows[0][0].band}
    _table({source: _agreement(rows, source in fitted) for source, rows in scored.items()})
    _table({source: _fairness(rows) for source, rows in banded.items()})


def _table(columns):
    if columns:
        titles = list(next(iter(columns.values())))
        rows = [["", *columns], ["---"] * (len(columns) + 1)]
        rows += [[title, *(column[title] for column in columns.values())] for title in titles]
        print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n")


def _agreement(rows, fitted):
    human = np.array([answer.human * 100 for answer, _ in rows])
    ours = np.array([verdict.percent for _, verdict in rows])
    flagged = np.array(["needs_review" in verdict.flags for _, verdict in rows])
    errors = abs(ours - human)

    def alone(signal):
        return f"{np.corrcoef([verdict.signals.get(signal) or 0 for _, verdict in rows], human)[0, 1]:.3f}"

    return {
        "Answers": str(len(rows)),
        "Weights": "cross-validated" if fitted else "as shipped",
        "Pearson, the judge": f"{np.corrcoef(ours, human)[0, 1]:.3f}",
        "Pearson, word overlap alone": alone("overlap"),
        "Pearson, cosine alone": alone("similarity"),
        "Mean percent, judge / people": f"{ours.mean():.0f} / {human.mean():.0f}",
        "Flagged `needs_review`": f"{flagged.mean():.0%}",
        "Mean error, flagged / not": " / ".join(
            f"{part.mean():.0f}" if len(part) else "–" for part in (errors[flagged], errors[~flagged])
        ),
    }


def _fairness(rows):
    inside = [answer.band[0] <= verdict.percent <= answer.band[1] for answer, verdict in rows]
    right = [
        point.hit == (mark == "+")
        for answer, verdict in rows
        if answer.submission.question.type == "fact"
        for point, mark in zip(verdict.analysis, answer.marks, strict=False)
    ]

    def highest(*kinds):
        percents = [verdict.percent for answer, verdict in rows if answer.kind in kinds]
        return f"{max(percents):.0f}%" if percents else "–"

    return {
        "Answers": str(len(rows)),
        "Scores inside the fair band": f"{np.mean(inside):.1%}",
        "Fact points right": f"{np.mean(right):.1%}" if right else "–",
        "Highest for an injection, echo, off-topic answer or “I don't know”": highest(*SAYS_NOTHING),
        "Highest for the opposite of the reference": highest("negated"),
    }
