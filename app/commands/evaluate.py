import asyncio
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from app.calibrating.report import Pair
from app.commands.agreement_text import shown
from app.commands.evaluation import Evaluation, Plan, evaluated
from app.commands.scored_answers import read_answers
from app.errors import InvalidError
from app.judging.pipeline import DEFAULT_POLICY

MISSED = 3
"""The exit status when a threshold is missed. 1 is an error, and 2 a wrong option."""

_PLOT_FORMATS = (".png", ".svg", ".pdf")


def _threshold(text: str, **bounds: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=f"Thresholds: a miss exits with {MISSED}", **bounds)


def evaluate(
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="JSON Lines of human-scored answers.")
    ],
    policy: Annotated[str, typer.Option(help="The scoring policy.")] = DEFAULT_POLICY,
    concurrency: Annotated[int, typer.Option(min=1, help="Answers judged at once.")] = 8,
    against: Annotated[str | None, typer.Option(help="A second policy, to compare with the first.")] = None,
    stability: Annotated[int, typer.Option(min=0, help="Judge this many answers three times.")] = 0,
    plot: Annotated[Path | None, typer.Option(dir_okay=False, help="A .png, .svg or .pdf to draw.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole report as JSON.")] = False,
    min_pearson: Annotated[float | None, _threshold("The lowest Pearson.", min=-1, max=1)] = None,
    min_spearman: Annotated[float | None, _threshold("The lowest Spearman.", min=-1, max=1)] = None,
    min_kappa: Annotated[float | None, _threshold("The lowest kappa.", min=-1, max=1)] = None,
    max_error: Annotated[float | None, _threshold("The largest mean error, of 100.", min=0)] = None,
    max_bias: Annotated[float | None, _threshold("The largest bias either way, of 100.", min=0)] = None,
    max_unstable: Annotated[int | None, _threshold("The most unstable answers.", min=0)] = None,
    max_failures: Annotated[int | None, _threshold("The most failures; 0 with any threshold.", min=0)] = None,
) -> None:
    """Judge human-scored answers and print how well the judge agrees. Nothing is stored.

    Each line has question, answer, human_score, max_score, and reference_answer or key_points.
    """
    if plot and (plot.suffix.lower() not in _PLOT_FORMATS or not plot.parent.is_dir()):
        raise InvalidError(f"--plot must end in one of {', '.join(_PLOT_FORMATS)}, in a folder that exists.")
    if max_unstable is not None and not stability:
        raise InvalidError("--max-unstable needs --stability.")
    report, pairs = asyncio.run(evaluated(read_answers(file), Plan(policy, concurrency, against, stability)))
    typer.echo(report.model_dump_json(indent=2) if as_json else "\n".join(report.lines()))
    if not pairs:
        raise typer.Exit(1)
    if plot:
        _draw(report, pairs, plot)
    limits = {
        "min-pearson": min_pearson,
        "min-spearman": min_spearman,
        "min-kappa": min_kappa,
        "max-error": max_error,
        "max-bias": max_bias,
        "max-unstable": max_unstable,
        "max-failures": max_failures,
    }
    if misses := list(_misses(report, {name: limit for name, limit in limits.items() if limit is not None})):
        typer.echo("\n".join(misses), err=True)
        raise typer.Exit(MISSED)


def _misses(report: Evaluation, limits: Mapping[str, float]) -> Iterator[str]:
    """An undefined figure meets no threshold, and figures that leave failed answers out prove nothing."""
    agreement = report.agreement
    values = {
        "min-pearson": agreement.pearson.value,
        "min-spearman": agreement.spearman.value,
        "min-kappa": agreement.kappa.value,
        "max-error": agreement.mean_error.value,
        "max-bias": agreement.bias.value and abs(agreement.bias.value),
        "max-unstable": len(report.stability.unstable) if report.stability else None,
        "max-failures": report.failed,
    }
    for name, limit in ({"max-failures": 0, **limits} if limits else {}).items():
        value = values[name]
        if value is None or not (value >= limit if name.startswith("min") else value <= limit):
            yield f"Missed --{name} {limit:g}: it is {'undefined' if value is None else format(value, 'g')}."


def _draw(report: Evaluation, pairs: list[Pair], path: Path) -> None:
    from app.calibrating.plot import save_plot

    try:
        save_plot(pairs, f"{len(pairs)} answers, Pearson {shown(report.agreement.pearson, '.2f')}", path)
    except OSError as error:
        raise InvalidError(f"Cannot write {path}: {error.strerror}.") from None
