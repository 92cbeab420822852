"""The `answer-judge` command."""

import sys

import typer

from app.commands import evaluate, grade, migrate, serve
from app.errors import AnswerJudgeError

cli = typer.Typer(
    help="Score interview answers, in Chinese and English. Settings come from JUDGE_* variables.",
    no_args_is_help=True,
    add_completion=False,
    # A rich traceback can print local variables, which hold keys and answers.
    pretty_exceptions_enable=False,
)
for command in (serve.serve, migrate.migrate, grade.grade, evaluate.evaluate):
    cli.command()(command)


def main() -> None:
    try:
        cli()
    except AnswerJudgeError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(1)
