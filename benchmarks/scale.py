"""Memory under load, live latency during a batch, and reading from a large database.

python -m benchmarks.scale
"""

import argparse
import asyncio
import json
import re
import statistics
import time
from pathlib import Path

import uvloop
from sqlalchemy import make_url

from app.db.base import metadata
from app.judgments import store  # noqa: F401 - it brings in the tables
from benchmarks import load
from benchmarks.provider import provider
from tests.support.databases import connect
from tests.support.postgres import postgres
from tests.support.processes import serving

CLIENTS = 64
TABLES = ("judgments", "judgment_contents", "results", "result_contents", "attempts", "attempt_contents")
IDS = {"id", "judgment_id", "subject_id", "attempt_id"}


def mebibytes(process, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) / 1024


async def memory(service, judgments):
    sizes = []
    async with load.client_of(service.base_url) as judge:
        for _ in range(10):
            await load.latencies(judge, CLIENTS, lambda count: count > judgments // 10 - CLIENTS)
            sizes.append(mebibytes(service.process, "VmRSS"))
    print("MiB after each tenth:", *(f"{size:.0f}" for size in sizes), flush=True)
    return {
        "peak_mib": mebibytes(service.process, "VmHWM"),
        "memory_last_over_second_tenth": sizes[-1] / sizes[1],
    }


async def during_a_batch(service, rows):
    """From the start of the upload to the last row, on the one process that also judges the batch."""

    def run_batch():
        lines = "\n".join(json.dumps(load.request()) for _ in range(rows))
        batch = service.post("/v1/batches", files={"file": ("rows.jsonl", lines)}).json()
        while batch["status"] == "pending":
            batch = service.get(f"/v1/batches/{batch['id']}?wait=60").json()
        assert batch["progress"]["completed"] == rows, batch

    async with load.client_of(service.base_url) as judge:
        idle = await load.latencies(judge, 4, load.after(10))
        started, batch = time.perf_counter(), asyncio.create_task(asyncio.to_thread(run_batch))
        busy = await load.latencies(judge, 4, lambda _: batch.done())
        await batch
    before, during = (statistics.quantiles(taken, n=20)[-1] * 1000 for taken in (idle, busy))
    print(
        f"Live p95: {before:.0f} ms idle, {during:.0f} ms in a batch of {time.perf_counter() - started:.0f} s"
    )
    return {"live_p95_ratio": during / before}


def grown_copy(url):
    """A copy of the database, with nine older judgments for each that it has."""
    with connect(make_url(url).set(database="template1"), isolation_level="AUTOCOMMIT") as server:
        for name in ("small", "large"):
            server.exec_driver_sql(f"CREATE DATABASE {name} TEMPLATE postgres")
    small, large = (make_url(url).set(database=name).render_as_string() for name in ("small", "large"))
    with connect(large) as connection:
        for table in (metadata.tables[name] for name in TABLES):
            columns = [column.name for column in table.c]
            values = [
                f"md5({name}::text || n)::uuid"
                if name in IDS
                else f"{name} - n * interval '1 day'"
                if name.endswith("_at")
                else name
                for name in columns
            ]
            connection.exec_driver_sql(
                f"INSERT INTO {table.name} ({', '.join(columns)}) SELECT {', '.join(values)} "
                f"FROM {table.name}, generate_series(1, 9) n"
            )
    for each in (small, large):
        with connect(each, isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM ANALYZE")
            connection.exec_driver_sql("CHECKPOINT")
    return small, large


def reading(urls, settings):
    """The two servers are asked in turn, so that both meet the same noise."""
    paths = {
        "one": "/v1/judgments/{}",
        "page": "/v1/judgments?cursor={}",
        "filtered_page": "/v1/judgments?status=completed&type=fact&cursor={}",
    }
    ratios = {}
    with (
        serving(database_url=urls[0], **settings) as small,
        serving(database_url=urls[1], **settings) as large,
    ):
        ids = {small: some_ids(urls[0]), large: some_ids(urls[1])}
        for name, path in paths.items():
            taken = {small: [], large: []}
            for turn in range(200):
                for service, seconds in taken.items():
                    seconds.append(
                        service.get(path.format(ids[service][turn]))
                        .raise_for_status()
                        .elapsed.total_seconds()
                    )
            few, many = (statistics.median(seconds) * 1000 for seconds in taken.values())
            print(f"Reading {name}: {few:.1f} ms, and {many:.1f} ms with ten times as many stored")
            ratios[f"read_{name}_ratio"] = many / few
    return ratios


def some_ids(url):
    with connect(url) as connection:
        return (
            connection.exec_driver_sql("SELECT id FROM judgments ORDER BY random() LIMIT 200").scalars().all()
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judgments", type=int, default=20_000)
    parser.add_argument("--rows", type=int, default=5000)
    options = parser.parse_args()
    with provider() as settings, postgres() as database:
        with serving(database_url=database.url, **settings) as service:
            figures = uvloop.run(memory(service, options.judgments))
        figures |= reading(grown_copy(database.url), settings)
        with serving(database_url=database.url, **settings) as service:
            figures |= uvloop.run(during_a_batch(service, options.rows))
    print(json.dumps({name: round(figure, 2) for name, figure in figures.items()}))


if __name__ == "__main__":
    main()
