"""`evaluate`, for a file of pairs."""

import asyncio
import random
from collections.abc import Callable
from contextlib import aclosing
from pathlib import Path
from typing import Annotated, get_args

import typer
from pydantic import BaseModel, Field, field_validator
from rich import box
from rich.table import Table

from app.assembly import build_pipeline
from app.commands.judged_pairs import read_pairs
from app.commands.terminal import console, plain, progress
from app.comparing.comparer import Comparer
from app.comparing.contest import DEFAULT_N, MAX_CROWD, MAX_K, Selection, Strategy
from app.comparing.evaluation.figures import Figures
from app.comparing.evaluation.journal import Journal
from app.comparing.evaluation.report import Evaluation, Report
from app.comparing.evaluation.trials import JudgedPair, Trials, variants
from app.errors import InvalidError
from app.settings import load_settings


class PairOptions(BaseModel):
    strategy: list[Strategy] = Field(list(get_args(Strategy)), min_length=1)
    k: list[Annotated[int, Field(ge=0, le=MAX_K)]] = Field([0, 2, 4, 8, 16], min_length=1)
    n: int = Field(DEFAULT_N, ge=1, le=MAX_CROWD)
    selection: Selection = "criticizing"
    limit: int | None = Field(None, ge=1)
    output: Path | None = None
    dry_run: bool = False

    @field_validator("strategy", "k", mode="before")
    @classmethod
    def _repeated_or_with_commas(cls, values: list[str]) -> list[str]:
        return " ".join(values).replace(",", " ").split()


def evaluate_pairs(
    file: Path, options: PairOptions, concurrency: int, plot: Path | None, *, as_json: bool
) -> int:
    """Returns the exit status."""
    pairs = read_pairs(file, n=options.n, selection=options.selection)
    # Files come sorted by subset. A larger limit takes in a smaller one's pairs, so their work is kept.
    random.Random(0).shuffle(pairs)
    folder = options.output or Path(f"{file.stem}-evaluation")
    try:
        report = asyncio.run(_evaluated(pairs[: options.limit], options, concurrency, folder))
        if report is None:
            return 0
        (folder / "report.json").write_text(report.model_dump_json(indent=2), encoding="utf-8")
        _draw(report, plot := plot or folder / "plot.png")
    except OSError as error:
        raise InvalidError(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    if as_json:
        typer.echo(report.model_dump_json(indent=2))
    else:
        _print(report)
    typer.echo(f"Wrote {folder / 'report.json'} and {plot}.", err=True)
    return 0 if any(row.pairs for row in report.figures) else 1


async def _evaluated(
    pairs: list[JudgedPair], options: PairOptions, concurrency: int, folder: Path
) -> Report | None:
    journal = Journal(folder / "progress.jsonl")
    async with aclosing(build_pipeline(load_settings(), shelf=journal)) as pipeline:
        comparer = Comparer(pipeline.llm, pipeline.llms, pipeline.once)
        trials = Trials(comparer, journal)
        evaluation = Evaluation(trials, pairs, variants(options.strategy, options.k))
        contests = await evaluation.to_do()
        least, most = await trials.calls(contests)
        typer.echo(
            f"{len(contests):,} comparisons to make: {least:,} to {most:,} calls.", err=not options.dry_run
        )
        if options.dry_run:
            return None
        journal.open()
        with progress() as bar:
            task = bar.add_task("Comparing", total=len(contests))
            await evaluation.run(contests, concurrency, lambda: bar.advance(task))
        return await evaluation.report(comparer.llm.chat.spec.model)


def _draw(report: Report, path: Path) -> None:
    # matplotlib takes a second to import, which no other command should pay.
    from app.comparing.evaluation.plot import draw

    draw(report.figures, path)


def _print(report: Report) -> None:
    out = console()
    out.print(f"{report.pairs} pairs, judged by {plain(report.model)}.")
    out.print(
        _table(
            report, ("Pairs", "Failed", "Accuracy", "95% interval", "One order", "Consistency"), _agreement
        )
    )
    out.print(_table(report, ("Calls", "Tokens in", "Tokens out", "Characters", "Key points"), _effort))
    work = report.question_work
    out.print(
        f"The second table gives means for a pair. Crowd answers and plans took {work.calls:,} more calls "
        f"and {work.input_tokens + work.output_tokens:,} tokens in all."
    )
    for code, message in report.failures.items():
        out.print(f"Failed with {code}, and tried again on the next run: {plain(message)}")


def _table(report: Report, titles: tuple[str, ...], cells: Callable[[Figures], list[str]]) -> Table:
    table = Table("Strategy", box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for title in ("k", *titles):
        table.add_column(title, justify="right")
    for row in report.figures:
        table.add_row(row.strategy, _shown(row.k, "d"), *cells(row))
    return table


def _agreement(row: Figures) -> list[str]:
    share = row.accuracy
    accuracy = [f"{share.value:.1%}", f"{share.low:.1%}–{share.high:.1%}"] if share else ["–", "–"]
    orders = [_shown(row.one_order_accuracy, ".1%"), _shown(row.consistency, ".1%")]
    return [str(row.pairs), str(sum(row.failures.values())), *accuracy, *orders]


def _effort(row: Figures) -> list[str]:
    sizes = [_shown(size, ",.0f") for size in (row.input_tokens, row.output_tokens, row.reasoning_length)]
    return [_shown(row.calls, ".1f"), *sizes, _shown(row.key_points, ".1f")]


def _shown(value: float | None, form: str) -> str:
    return "–" if value is None else format(value, form)
