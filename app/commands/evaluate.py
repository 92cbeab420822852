import asyncio
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from app.calibrating.report import Pair
from app.commands.agreement_text import shown
from app.commands.evaluate_pairs import PairOptions, evaluate_pairs
from app.commands.evaluation import Evaluation, Plan, evaluated
from app.commands.judged_pairs import holds_pairs
from app.commands.scored_answers import read_answers
from app.commands.terminal import validated
from app.errors import InvalidError
from app.judging.pipeline import DEFAULT_POLICY

MISSED = 3
"""The exit status when a threshold is missed. 1 is an error, and 2 a wrong option."""

_PLOT_FORMATS = (".png", ".svg", ".pdf")
_FOR_BOTH = {"file", "concurrency", "plot", "as_json"}


def _threshold(text: str, **bounds: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=f"Thresholds: a miss exits with {MISSED}", **bounds)


def _on_pairs(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="For a file of pairs")


def evaluate(
    context: typer.Context,
    file: Annotated[
        Path, typer.Argument(exists=True, dir_okay=False, help="Human-scored answers, or human-judged pairs.")
    ],
    policy: Annotated[str, typer.Option(help="The scoring policy.")] = DEFAULT_POLICY,
    concurrency: Annotated[int, typer.Option(min=1, help="Answers or pairs judged at once.")] = 8,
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
    strategy: Annotated[list[str] | None, _on_pairs("Strategies, with commas. The default is all.")] = None,
    k: Annotated[list[str] | None, _on_pairs("Values of k. The default is 0,2,4,8,16.", "--k")] = None,
    n: Annotated[int | None, _on_pairs("Crowd answers a question. The default is 16.", "--n")] = None,
    selection: Annotated[
        str | None, _on_pairs("criticizing (default), praising, balanced or random.")
    ] = None,
    limit: Annotated[int | None, _on_pairs("Use only this many pairs, drawn the same way each time.")] = None,
    output: Annotated[Path | None, _on_pairs("A folder for the report, the plot and the progress.")] = None,
    dry_run: Annotated[bool, _on_pairs("Only count the model calls.", "--dry-run")] = False,
) -> None:
    """Judge human-scored answers and print how well the judge agrees. Nothing is stored.

    Each line has question, answer, human_score, max_score, and reference_answer or key_points.

    A file with question, answer_a, answer_b and human_winner measures the comparison strategies.
    """
    if plot and (plot.suffix.lower() not in _PLOT_FORMATS or not plot.parent.is_dir()):
        raise InvalidError(f"--plot must end in one of {', '.join(_PLOT_FORMATS)}, in a folder that exists.")
    if options := _pair_options(context, file):
        raise typer.Exit(evaluate_pairs(file, options, concurrency, plot, as_json=as_json))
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


def _pair_options(context: typer.Context, file: Path) -> PairOptions | None:
    """None unless the file holds pairs. An option for the other kind of file is refused."""
    given = {
        name
        for name in context.params.keys() - _FOR_BOTH
        if (source := context.get_parameter_source(name)) and source.name != "DEFAULT"
    }
    for_pairs, is_pairs = given & PairOptions.model_fields.keys(), holds_pairs(file)
    if misplaced := (given - for_pairs if is_pairs else for_pairs):
        fault = "is not for a file of pairs" if is_pairs else "needs a file with answer_a and answer_b"
        raise InvalidError(f"--{min(misplaced).replace('_', '-')} {fault}.")
    return validated(PairOptions, {name: context.params[name] for name in given}, "--") if is_pairs else None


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
