"""The local judge's latency, growth, fairness, memory and speed. Times by the clock need an idle machine.

python -m benchmarks.local.speed [latency] [largest] [ratio]
"""

import asyncio
import os
import random
import resource
import sys
import time
from contextlib import aclosing, contextmanager
from statistics import median
from types import SimpleNamespace

from app import local
from app.judging.pipeline import Submission
from app.judging.question import MAX_POINTS, MAX_TEXT, KeyPoint, Pitfall, Question
from app.local.vectors import Relation
from app.providers.trail import Trail
from app.web.questions import MAX_POINT_TEXT
from benchmarks.local.answers import examples
from benchmarks.local.harness import default_judge, pipeline_for

ANSWERS = [answer.submission for answer in examples() if answer.kind not in ("none", "elsewhere")]
WORDS = " ".join(each.answer for each in ANSWERS if each.answer.isascii()).split()
CHINESE = "".join(each.answer for each in ANSWERS if not each.answer.isascii())
QUESTIONS = list(
    dict.fromkeys(
        each.question for each in ANSWERS if each.answer.isascii() and len(each.question.key_points) == 3
    )
)
COMPARED = 100


@contextmanager
def timed():
    spent, clock, cpu = SimpleNamespace(), time.perf_counter(), time.process_time()
    yield spent
    spent.clock, spent.cpu = time.perf_counter() - clock, time.process_time() - cpu


async def times(pipeline, words, runs):
    """The median times of English answers of so many words, each to a question of three points."""
    spans = []
    for run in range(runs):
        start = random.randrange(len(WORDS) - words)
        submission = Submission(question=QUESTIONS[run], answer=" ".join(WORDS[start : start + words]))
        with timed() as spent:
            await pipeline.judge(submission, Trail())
        spans.append(spent)
    return median(span.clock for span in spans), median(span.cpu for span in spans)


async def latency(judge, pipeline):
    clock, cpu = await times(pipeline, 100, 15)
    print(f"100 words, three points, a new question: median {clock:.2f} s ({cpu:.2f} s of CPU)")
    long_clock, long_cpu = await times(pipeline, 1000, 5)
    print(f"1,000 words: {long_clock / clock:.1f} times as long ({long_cpu / cpu:.1f} times the CPU)")


def chinese(length):
    """Stretches that start anywhere, so that few sentences are the same."""
    starts = (random.randrange(len(CHINESE) - 10) for _ in range(length // 10))
    return "".join(CHINESE[start : start + 10] for start in starts)


async def largest(judge, pipeline):
    question = Question(
        text=chinese(MAX_TEXT),
        reference=chinese(MAX_TEXT),
        key_points=[KeyPoint(text=chinese(MAX_POINT_TEXT)) for _ in range(MAX_POINTS)],
        pitfalls=[Pitfall(text=chinese(MAX_POINT_TEXT)) for _ in range(MAX_POINTS)],
    )
    alone, beside = (await times(pipeline, 100, 5))[0], []
    with timed() as spent:
        work = asyncio.create_task(
            pipeline.judge(Submission(question=question, answer=chinese(MAX_TEXT)), Trail())
        )
        while not (await asyncio.wait([work], timeout=5))[0]:
            beside.append((await times(pipeline, 100, 1))[0])
    work.result()
    print(f"The largest request: {spent.clock:.0f} s ({spent.cpu:.0f} s of CPU), with {len(beside)} others")
    print(
        f"They took {median(beside) / alone:.1f} times as long as alone, and at worst {max(beside) / alone:.1f}"
    )


async def verdicts(pipeline, submissions):
    """Whether each point is hit. Eight answers are judged at a time, as `evaluate` does."""
    room = asyncio.Semaphore(8)

    async def hits(submission):
        async with room:
            return [
                point.hit
                for point in (await pipeline.judge(submission, Trail())).verdict.analysis
                if point.listed
            ]

    return [hit for each in await asyncio.gather(*map(hits, submissions)) for hit in each]


def plain_loop(pairs):
    """The stock model in fp32, one pair at a time."""
    import torch
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    tokenizer = AutoTokenizer.from_pretrained(local.DEFAULT_ENTAILMENT_MODEL)
    model = AutoModelForSequenceClassification.from_pretrained(
        local.DEFAULT_ENTAILMENT_MODEL, dtype=torch.float32
    )
    torch.set_num_threads(int(os.environ.get("OMP_NUM_THREADS") or os.cpu_count()))
    with torch.inference_mode(), timed() as spent:
        logits = [model(**tokenizer(*pair, return_tensors="pt")).logits[0] for pair in pairs]
    return {pair: Relation(*row.softmax(0).tolist()) for pair, row in zip(pairs, logits, strict=True)}, spent


async def ratio(judge, pipeline):
    submissions, pairs, run = random.sample(ANSWERS, COMPARED), [], judge.entailer.run

    async def noting(asked):
        pairs.extend(dict.fromkeys(asked))
        return await run(asked)

    async def replaying(asked):
        return [relations[pair] for pair in asked]

    judge.entailer.run = noting
    with timed() as ours:
        fast = await verdicts(pipeline, submissions)
    relations, plain = plain_loop(pairs)
    judge.entailer.run = replaying
    same = sum(a == b for a, b in zip(fast, await verdicts(pipeline, submissions), strict=True))
    print(f"{COMPARED} answers, {len(pairs)} pairs: {COMPARED / ours.clock:.1f} answers a second")
    print(
        f"{plain.clock / ours.clock:.1f} times the plain loop by the clock, {plain.cpu / ours.cpu:.1f} by CPU time"
    )
    print(f"Verdicts unchanged: {same} of {len(fast)}")


async def main(chosen):
    judge = default_judge()
    async with aclosing(pipeline_for(judge)) as pipeline:
        with timed() as spent:
            await pipeline.load()
        print(f"Loading: {spent.clock:.0f} s ({spent.cpu:.0f} s of CPU)")
        for part in (latency, largest, ratio):
            if part.__name__ in chosen or not chosen:
                random.seed(0)
                await part(judge, pipeline)
                if part is not ratio:
                    print(
                        f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB"
                    )


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
