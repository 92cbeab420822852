"""What a fit on many labels takes, and whether the server goes on answering meanwhile. Linux only.

    python -m benchmarks.calibration_fit [--labels 5000] [--questions 100]

The answers are made up, about 60 words each, and a scripted provider stands in for the model.
"""

import argparse
import asyncio
import random
import string
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from statistics import median
from uuid import uuid4

from app.audit.store import Run
from app.calibration.labels import store as labels
from app.calibration.labels.schemas import Label
from app.db.base import now
from app.judging.pipeline import Submission
from app.judging.question import KeyPoint, Question
from app.judgments import store
from app.judgments.records import Entry
from app.providers.trail import Trail
from app.runtime import open_runtime
from app.settings import Settings
from tests.support.api import QUESTION
from tests.support.processes import serving
from tests.support.provider import Provider

POINTS = QUESTION["key_points"]


async def fill(settings, count, questions):
    """Stores labelled judgments. Four verdicts are made, and shared among them."""
    rng = random.Random(0)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(2, 9))) for _ in range(400)]
    points = tuple(KeyPoint(text=text) for text in POINTS)
    asked = [Question(text=f"Question {n}?", key_points=points, type="fact") for n in range(questions)]
    async with open_runtime(Settings(**settings)) as runtime:
        made = [Submission(question=asked[0], answer=f"So {' '.join(POINTS[:n])}") for n in range(4)]
        outcomes = [await runtime.pipeline.judge(submission, Trail()) for submission in made]
        async with runtime.db.write() as connection:
            for number in range(count):
                said, outcome = rng.choices(words, k=60), rng.choice(outcomes)
                submission = Submission(question=asked[number % questions], answer=" ".join(said))
                key = await store.add(connection, Entry(submission))
                await store.finish_all(connection, [store.Ending(Run(key, outcome.judge), outcome)])
                human = outcome.verdict.percent / 2 + sum(len(word) > 5 for word in said) + rng.gauss(0, 3)
                await labels.add(connection, [label(key, min(100, human))])
    return key


def label(judgment_id, percent):
    unset = dict.fromkeys(("point_hits", "note", "entered_by"))
    fixed = {"rater": "a", "override": False, "picked": "random", "current": True}
    return Label(id=uuid4(), judgment_id=judgment_id, percent=percent, created_at=now(), **fixed, **unset)


def peak_mib(pid):
    with suppress(OSError, IndexError):
        return int(Path(f"/proc/{pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
    return 0


def children(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return []


async def watched(service, probe, work):
    """The work's result and seconds, the milliseconds of reads made meanwhile, and a child's peak memory."""
    started, task, waits, child = time.perf_counter(), asyncio.create_task(work), [], 0
    while not task.done():
        sent = time.perf_counter()
        (await asyncio.to_thread(service.get, probe)).raise_for_status()
        waits.append((time.perf_counter() - sent) * 1000)
        child = max([child, *map(peak_mib, children(service.process.pid))])
        await asyncio.sleep(0.05)
    return task.result(), time.perf_counter() - started, waits, child


async def measure(service, probe):
    *_, idle, _ = await watched(service, probe, asyncio.sleep(3))
    print(f"Idle: a read takes {median(idle):.0f} ms, and {max(idle):.0f} ms at worst")
    for method, path in (("POST", "/v1/calibrations?wait=120"), ("GET", "/v1/agreement")):
        work = asyncio.to_thread(service.request, method, path, timeout=300)
        reply, seconds, waits, child = await watched(service, probe, work)
        body = reply.raise_for_status().json()
        print(
            f"{method} {path}: {body['labels']} labels, {body.get('method', 'report')}, {seconds:.1f} s; peak "
            f"{peak_mib(service.process.pid):.0f} MiB in the server and {child:.0f} MiB apart; a read takes "
            f"{median(waits) / median(idle):.1f} times as long, and {max(waits):.0f} ms at worst"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--labels", type=int, default=5000)
    parser.add_argument("--questions", type=int, default=100)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Provider() as provider:
        settings = {"database_url": f"sqlite:///{folder}/judge.db", **provider.settings}
        last = asyncio.run(fill(settings, options.labels, options.questions))
        with serving(**settings) as service:
            asyncio.run(measure(service, f"/v1/judgments/{last}"))


if __name__ == "__main__":
    main()
