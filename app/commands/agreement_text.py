"""Agreement, as lines for a terminal."""

from collections.abc import Iterator

from app.calibrating.report import MIN_LABELS, Agreement, Difference, Figure, Group
from app.commands.terminal import plain

_WORST_SHOWN = 5
_FAVOURS = {"long": "favours long answers", "short": "favours short answers", "neither": "favours neither"}
_BETTER = {"after": "it agrees better", "before": "it agrees worse", "unclear": "no clear difference"}


def line(name: str, text: object) -> str:
    return f"{name + ':':<11} {text}"


def shown(figure: Figure, style: str = ".3f", unit: str = "") -> str:
    if figure.value is None:
        return f"undefined: {(figure.reason or '').rstrip('.').lower()}"
    interval = "" if figure.low is None else f" (95%: {figure.low:{style}} to {figure.high:{style}})"
    return f"{figure.value:{style}}{unit}{interval}"


def agreement_lines(agreement: Agreement) -> Iterator[str]:
    yield line("Pearson", shown(agreement.pearson))
    yield line("Spearman", shown(agreement.spearman))
    yield line("Kappa", shown(agreement.kappa))
    yield line("Mean error", shown(agreement.mean_error, ".1f", " points of 100"))
    yield line("Bias", shown(agreement.bias, "+.1f", " points of 100"))
    if agreement.points.marked:
        yield line("Precision", shown(agreement.points.precision, unit=" on key points"))
        yield line("Recall", shown(agreement.points.recall, unit=" on key points"))
    if agreement.raters.labels:
        yield line("Raters", shown(agreement.raters.pearson, unit=" with each other"))
    if agreement.length.favours:
        yield line("Length", f"{_FAVOURS[agreement.length.favours]}, {shown(agreement.length.correlation)}")
    if agreement.too_early:
        yield f"It is too early to trust these figures: they need {MIN_LABELS} answers."


def group_lines(agreement: Agreement) -> Iterator[str]:
    """The divisions that divide anything. Of the questions, only the worst."""
    for division, groups in agreement.by.items():
        if len(groups) < 2:
            continue
        if division == "question":
            yield "Questions with the largest error:"
            groups = sorted(groups, key=lambda group: -(group.mean_error.value or 0))[:_WORST_SHOWN]
        else:
            yield f"By {division.replace('_', ' ')}:"
        yield from map(_group_line, groups)


def difference_lines(policy: str, difference: Difference) -> Iterator[str]:
    yield f"With {policy}, on {difference.labels} answers: {_BETTER[difference.better]}"
    yield f"  Change in mean error: {shown(difference.mean_error, '+.1f')}"
    yield f"  Change in Pearson:    {shown(difference.pearson, '+.3f')}"
    yield f"  Change in score:      {shown(difference.percent, '+.1f')}"


def _group_line(group: Group) -> str:
    pearson = "" if group.too_early or group.pearson.value is None else f", r {group.pearson.value:.2f}"
    name = " ".join(plain(group.name or group.key).split())[:70]
    errors = f"error {group.mean_error.value:.1f}, bias {group.bias.value:+.1f}"
    return f"  {group.labels:>4} answers, {errors}{pearson}: {name}"
