"""How well the local judge agrees with graded answers, cross-validated by question.

python -m benchmarks.local FOLDER [--sample 600] [--cache FILE] [--shipped | --write]
"""

import argparse
import asyncio
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path

from rich.console import Console
from rich.progress import track

from app.local.credit import SHIPPED
from app.providers.trail import Trail
from benchmarks.local import report
from benchmarks.local.answers import examples, from_folder
from benchmarks.local.fit import FITTED_TO, fit
from benchmarks.local.harness import Remembering, default_judge, pipeline_for

FOLDS = 5


def arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="JSON Lines files of graded answers")
    parser.add_argument("--sample", type=int, default=600, help="the most answers to take from a file")
    parser.add_argument("--cache", type=Path, help="a file that keeps the models' outputs between runs")
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--shipped", action="store_true", help="fit nothing: measure the weights that ship")
    either.add_argument("--write", action="store_true", help="also replace the weights that ship")
    return parser.parse_args()


async def read_all(judge, pipeline, answers):
    """Each answer with its reading. A blank one needs none."""
    read = []
    for answer in track(answers, "Reading", console=Console(stderr=True)):
        submission = answer.submission
        if submission.answer.strip():
            case = submission.case(await pipeline.rubrics.of(submission.question, Trail()))
            read.append((answer, (await judge.read(case))[0]))
    return read


def folds_of(answers):
    """The fold of each question that can be fitted to."""
    questions = defaultdict(set)
    for answer in answers:
        if answer.source in FITTED_TO:
            questions[answer.source].add(answer.question_id)
    return {
        (source, id_): at % FOLDS for source, ids in questions.items() for at, id_ in enumerate(sorted(ids))
    }


async def main(options):
    answers = [*from_folder(options.folder, options.sample), *(() if options.shipped else examples())]
    judge = default_judge(Remembering)
    if options.cache:
        judge.keep_outputs_in(options.cache)
    folds = {} if options.shipped else folds_of(answers)

    def fold_of(answer):
        return folds.get((answer.source, answer.question_id), FOLDS)

    results = defaultdict(list)
    async with aclosing(pipeline_for(judge)) as pipeline:
        read = await read_all(judge, pipeline, answers)
        # The last round leaves nothing out, and judges the sets that are never fitted to.
        for fold in range(FOLDS + 1):
            if not options.shipped:
                judge.credit = fit([pair for pair in read if fold == FOLDS or fold_of(pair[0]) != fold])
            for answer in answers:
                if fold_of(answer) == fold:
                    outcome = await pipeline.judge(answer.submission, Trail())
                    results[answer.source].append((answer, outcome.verdict))
    report.show(dict(sorted(results.items())), {source for source, _ in folds})
    if options.write:
        SHIPPED.write_text(judge.credit.model_dump_json(indent=2) + "\n", encoding="utf-8")


asyncio.run(main(arguments()))
