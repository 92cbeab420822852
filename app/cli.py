"""The `answer-judge` command."""

import sys

import typer

from app.commands import (
    bank,
    calibration,
    candidates,
    check,
    datasets,
    evaluate,
    grade,
    keys,
    migrate,
    serve,
    worker,
)
from app.errors import AnswerJudgeError

cli = typer.Typer(
    help="Score interview answers, in Chinese and English. Settings come from JUDGE_* variables.",
    no_args_is_help=True,
    add_completion=False,
    # A rich traceback can print local variables, which hold keys and answers.
    pretty_exceptions_enable=False,
)
for command in (serve.serve, worker.worker, migrate.migrate, check.check, grade.grade, evaluate.evaluate):
    cli.command()(command)
export = typer.Typer(help="Write what is stored to a file.", no_args_is_help=True)
for module in (bank, keys, candidates, calibration, datasets):
    module.register(cli, export)
cli.add_typer(export, name="export")


def main() -> None:
    try:
        cli()
    except AnswerJudgeError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
