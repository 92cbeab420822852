"""How well a calibration estimates human scores on answers that it was not fitted to.

    python -m benchmarks.calibration --cache /tmp/verdicts mohler.jsonl:10 ads_zh.jsonl:20

Each file is one that `evaluate` reads, with the number of labels a question after the colon. The configured judge
gives the verdicts, which are kept in the cache folder by judge version. Figures are means over the seeds.
"""

import argparse
import asyncio
import json
import random
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path

import numpy as np

from app.assembly import build_pipeline
from app.calibrating.answers import Example, Judged, Wording
from app.calibrating.estimating import Estimator
from app.calibrating.fitting import fit
from app.commands.scored_answers import read_answers
from app.judging.once import digest
from app.judging.pipeline import DEFAULT_POLICY
from app.providers.trail import Trail
from app.settings import load_settings

FOLDS = 5


async def verdicts_of(submissions, folder, policy, version):
    """The verdicts, from the cache where it has them, and the judge version."""
    async with aclosing(build_pipeline(load_settings())) as pipeline:
        path = folder / f"{version or pipeline.identity(policy).version}.jsonl"
        known = dict(map(json.loads, path.read_text().splitlines())) if path.exists() else {}
        waiting = iter({key: s for s in submissions if (key := digest(s)) not in known}.items())

        async def work():
            for key, submission in waiting:
                if version:
                    raise SystemExit(f"{path} lacks some of the verdicts.")
                known[key] = (await pipeline.judge(submission, Trail())).verdict.model_dump(mode="json")
                with path.open("a") as cache:
                    cache.write(json.dumps([key, known[key]]) + "\n")

        await asyncio.gather(*(work() for _ in range(8)))
    return [known[digest(submission)] for submission in submissions], path.stem


def held_out(labelled, others, wordings):
    """Rows of human, raw, estimate, low and high, and whether the calibration would become active."""
    fitted = fit(labelled, wordings)
    neighbours = by_question(labelled[at] for at in fitted.neighbours)
    rows = []
    for key, examples in by_question(others).items():
        estimator = Estimator(fitted.model, wordings[key], neighbours[key])
        for example in examples:
            estimate = estimator.estimate(example)
            rows.append([example.human, example.percent, estimate.percent, estimate.low, estimate.high])
    return [[*row, fitted.validation.beats_raw] for row in rows]


def by_question(examples):
    found = defaultdict(list)
    for example in examples:
        found[example.question].append(example)
    return found


def per_question(count):
    def splits(examples):
        groups = by_question(examples).values()
        yield [e for group in groups for e in group[:count]], [e for group in groups for e in group[count:]]

    return splits


def in_all(count):
    def splits(examples):
        """As in the reviewers' queue, the labels go to answers that a model read."""
        drawn = set([at for at, example in enumerate(examples) if not example.by_rule][:count])
        yield [examples[at] for at in sorted(drawn)], [e for at, e in enumerate(examples) if at not in drawn]

    return splits


def all_but_a_fold(examples):
    for fold in range(FOLDS):
        yield [e for at, e in enumerate(examples) if at % FOLDS != fold], examples[fold::FOLDS]


def new_questions(count):
    def splits(examples):
        groups = list(by_question(examples).values())
        for fold in range(FOLDS):
            labelled = [e for at, group in enumerate(groups) if at % FOLDS != fold for e in group[:count]]
            yield labelled, [e for group in groups[fold::FOLDS] for e in group]

    return splits


def measured(splits, examples, wordings, seed):
    shuffled = random.Random(seed).sample(examples, len(examples))
    rows = [row for labelled, others in splits(shuffled) for row in held_out(labelled, others, wordings)]
    human, raw, percent, low, high, active = np.array(rows).T
    return [
        np.corrcoef(raw, human)[0, 1],
        np.corrcoef(percent, human)[0, 1] if percent.std() > 1e-9 else 0,
        np.abs(raw - human).mean(),
        np.abs(percent - human).mean(),
        ((low <= human) & (human <= high)).mean() * 100,
        (high - low).mean(),
        active.mean() * 100,
    ]


def report(examples, wordings, count, seeds):
    print("| Labels | Raw r | Calibrated r | Raw error | Calibrated error | Coverage | Width | Activated |")
    print("|---" * 8 + "|")
    plans = {
        f"{count} a question": per_question(count),
        **{f"{total} in all": in_all(total) for total in (20, 50, 200) if total < len(examples)},
        f"All ({FOLDS}-fold)": all_but_a_fold,
        "None on the question": new_questions(count),
    }
    for name, splits in plans.items():
        runs = np.array([measured(splits, examples, wordings, seed) for seed in range(seeds)])
        raw_r, r, raw_error, error, coverage, width, active = runs.mean(0)
        print(
            f"| {name} | {raw_r:.3f} | {r:.3f} ± {runs[:, 1].std():.3f} | {raw_error:.1f} | {error:.1f} "
            f"| {coverage:.1f}% ± {runs[:, 4].std():.1f} | {width:.1f} | {active:.0f}% |",
            flush=True,
        )


def load(name, options):
    answers = list(read_answers(Path(name)).values())
    submissions = [answer.submission(options.policy) for answer in answers]
    verdicts, version = asyncio.run(verdicts_of(submissions, options.cache, options.policy, options.version))
    examples, wordings = [], {}
    for answer, submission, verdict in zip(answers, submissions, verdicts, strict=True):
        judged = Judged.of(submission.question, submission.answer, verdict["percent"], verdict)
        examples.append(Example(**dict(judged), human=answer.percent))
        wordings[judged.question] = Wording.of(submission.question)
    return examples, wordings, version


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", nargs="+", metavar="FILE:LABELS")
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--policy", default=DEFAULT_POLICY)
    parser.add_argument("--version", help="Use this judge version's cached verdicts, and judge nothing.")
    parser.add_argument("--seeds", type=int, default=10)
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    for name, _, count in (file.rpartition(":") for file in options.files):
        examples, wordings, version = load(name, options)
        print(f"\n{Path(name).name}: {len(examples)} answers, {len(wordings)} questions, judge {version}\n")
        report(examples, wordings, int(count), options.seeds)


if __name__ == "__main__":
    main()
