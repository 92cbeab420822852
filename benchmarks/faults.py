"""Answers through two API processes and two workers, while processes, Postgres and the provider all fail.

python -m benchmarks.faults [--answers 2000] [--seed 1]

The seed fixes which fault comes after how many answers, and what the provider does on each try at each call.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import tempfile
from collections import Counter
from contextlib import suppress

import aiohttp

from app.db.migrate import migrate
from tests.support.api import QUESTION
from tests.support.databases import connect
from tests.support.postgres import postgres
from tests.support.processes import COMMAND, free_port, variables
from tests.support.provider import DEFAULTS, Provider, Raw, completion, coverage, error, point

CLIENTS = 32
SETTINGS = {
    "llm_timeout": 2,
    "takeover_seconds": 3,
    "batch_retry_seconds": 12,
    "drain_seconds": 0,
    "log_level": "warning",
}
# A score taken from any of these would be too high, since no answer has all three points.
_FULL_MARKS = json.dumps(coverage(*[point("full", "Answer")] * 3))
FAULTS = {
    "429": error(429, headers={"Retry-After": "0.1"}),
    "500": error(500),
    "garbage": Raw(b"<html>\xff\x00"),
    "cut short": completion(_FULL_MARKS, "length"),
    "half a verdict": coverage(point("full", "Answer")),
    "silence": lambda _: asyncio.sleep(60),
}


def request(number):
    """Its right score is `number % 3`."""
    return QUESTION | {"answer": f"Answer {number}: {', '.join(QUESTION['key_points'][: number % 3])}"}


def unreliable(seed, seen):
    tries = Counter()

    def reply(asked):
        tries[asked.step, asked.answer] += 1
        chance = random.Random(f"{seed} {asked.step} {asked.answer} {tries[asked.step, asked.answer]}")
        if chance.random() > 0.2:
            return DEFAULTS[asked.step]
        seen[name := chance.choices(list(FAULTS), [1, 4, 4, 4, 4, 1])[0]] += 1
        return FAULTS[name]

    return reply


class Fleet:
    def __init__(self, settings, log):
        self.ports = [free_port(), free_port()]
        self._commands = [["serve", "--no-worker", "--port", str(port)] for port in self.ports] + [
            ["worker"]
        ] * 2
        self._options = {"env": os.environ | variables(settings), "stdout": log, "stderr": log}
        self._processes = [self._start(command) for command in self._commands]

    def kill(self, index):
        self._processes[index].kill()
        self._processes[index].wait()

    async def supervise(self):
        while True:
            await asyncio.sleep(0.5)
            for index, process in enumerate(self._processes):
                if process.poll() is not None:
                    self._processes[index] = self._start(self._commands[index])

    def stop(self):
        for index in range(len(self._processes)):
            self.kill(index)

    def _start(self, command):
        return subprocess.Popen([*COMMAND, *command], **self._options)


class Clients:
    """They send the same request with the same key until some API process answers it."""

    def __init__(self, session, ports, seen):
        self._session, self._ports, self._seen = session, ports, seen
        self.ids = {}

    async def send(self, method, path, key=None, **options):
        while True:
            with suppress(aiohttp.ClientError, TimeoutError):
                url = f"http://127.0.0.1:{random.choice(self._ports)}/v1{path}"
                async with self._session.request(
                    method, url, headers={"Idempotency-Key": key} if key else {}, **options
                ) as reply:
                    if reply.status != 503:
                        assert reply.ok, await reply.text()
                        return await reply.json()
            self._seen["resent"] += 1
            await asyncio.sleep(0.3)

    async def submit(self, numbers):
        for number in numbers:
            # Half wait, and so are judged in place. One in five is sent twice even though it was answered.
            for _ in range(1 + (number % 5 == 0)):
                reply = await self.send(
                    "POST", f"/judgments?wait={number % 2 * 5}", f"k{number}", json=request(number)
                )
                assert self.ids.setdefault(number, reply["id"]) == reply["id"]


async def wreak(fleet, database, clients, live, seed, seen):
    """Each process and Postgres go down at least once, at even steps through the answers."""
    victims = [0, 1, 2, 3, "postgres"] * (1 + live // 800)
    random.Random(seed).shuffle(victims)
    for step, victim in enumerate(victims, 1):
        while len(clients.ids) < live * step / (len(victims) + 1):
            await asyncio.sleep(0.02)
        if victim == "postgres":
            await asyncio.to_thread(database.crash)
            await asyncio.sleep(2)
            await asyncio.to_thread(database.start)
        else:
            fleet.kill(victim)
        seen["Postgres crashed" if victim == "postgres" else "process killed"] += 1


async def run(fleet, database, answers, seed, seen):
    live = answers * 3 // 4
    supervisor = asyncio.create_task(fleet.supervise())
    async with aiohttp.ClientSession() as session, asyncio.timeout(180 + answers / 2):
        clients, numbers = Clients(session, fleet.ports, seen), iter(range(live))
        batch = await clients.send(
            "POST", "/batches", "batch", json={"items": [request(n) for n in range(live, answers)]}
        )
        await asyncio.gather(
            wreak(fleet, database, clients, live, seed, seen),
            *(clients.submit(numbers) for _ in range(CLIENTS)),
        )
        while (await clients.send("GET", "/judgments?status=pending"))["items"]:
            await asyncio.sleep(0.5)
        assert (await clients.send("GET", f"/batches/{batch['id']}"))["status"] == "completed"
    supervisor.cancel()
    return clients.ids


def verify(url, answers, ids):
    with connect(url) as connection:
        rows = connection.exec_driver_sql("""
            SELECT j.id::text, j.status, c.submission ->> 'answer' AS answer, r.score,
                ARRAY(SELECT failure_code FROM attempts WHERE subject_id = j.id ORDER BY finished_at) AS codes
            FROM judgments j JOIN judgment_contents c ON c.subject_id = j.id LEFT JOIN results r ON r.judgment_id = j.id
        """).all()
    by_number = {int(row.answer.split()[1].rstrip(":")): row for row in rows}
    assert len(rows) == answers and by_number.keys() == set(range(answers)), "an answer was lost or doubled"
    for number, row in by_number.items():
        assert number not in ids or (row.id == ids[number] and len(row.codes) == 1), f"{number} ended twice"
        assert "internal_error" not in row.codes, row
        if row.status == "completed":
            assert row.score == number % 3 and row.codes.index(None) == len(row.codes) - 1, row
        else:
            assert row.status == "failed" and row.score is None and all(row.codes), row
    return Counter(row.status for row in rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--answers", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    options, seen = parser.parse_args(), Counter()
    with Provider() as provider, postgres() as database, tempfile.TemporaryFile("a+") as log:
        provider.latency, provider.before = 0.05, unreliable(options.seed, seen)
        migrate(database.url)
        fleet = Fleet({"database_url": database.url, **provider.settings, **SETTINGS}, log)
        try:
            ids = asyncio.run(run(fleet, database, options.answers, options.seed, seen))
        finally:
            fleet.stop()
            log.seek(0)
            crashes = [line for line in log if "crashed" in line or "Traceback" in line]
            print(*crashes[:10], sep="", end="")
        ended = verify(database.url, options.answers, ids)
    assert not crashes
    print("Faults:", ", ".join(f"{name} × {count}" for name, count in sorted(seen.items())))
    print(
        f"All {options.answers} answers ended once: {ended['completed']} with the right score, "
        f"{ended['failed']} failed with none."
    )


if __name__ == "__main__":
    main()
