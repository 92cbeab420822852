"""How importing a bank scales, what it costs other requests, and how soon a hostile file is refused.

    python benchmarks/bank_import.py [FORMAT ...]

Each file is uploaded to a new server with a new SQLite database. The last line is JSON. Linux only.
"""

import io
import json
import os
import random
import socket
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import get_args

import httpx

sys.path.insert(0, str(ROOT := Path(__file__).parents[1]))

from app.questions import exporting
from app.questions.schemas import Format, QuestionRequest

SMALL, LARGE = 5_000, 50_000
WORDS = "index cache queue lock shard replica commit thread 索引 缓存 队列 事务 副本 线程 检索 排序".split()


def items(count):
    """About 300 bytes of text a row, so that the largest file comes near the limit of 20 MiB."""
    choose = random.Random(1).choices
    for n in range(count):
        points = [f"{' '.join(choose(WORDS, k=3))} {n}" for _ in range(3)]
        yield QuestionRequest(
            id=f"q{n}",
            topic=f"Topic {n // 500}",
            difficulty="easy",
            question=f"What is {' '.join(choose(WORDS, k=3))} {n}?",
            reference_answer=". ".join(points),
            key_points=points,
        ).item()


def bank(count, kind):
    exporting.write(out := io.BytesIO(), items(count), kind)
    return out.getvalue()


@contextmanager
def server():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        env = {name: value for name, value in os.environ.items() if not name.startswith("JUDGE_")} | {
            "JUDGE_DATABASE_URL": f"sqlite:///{folder}/bank.db",
            # Never called: naming a provider keeps the local models from loading.
            "JUDGE_LLM_BASE_URL": f"http://127.0.0.1:{port}/unused",
            "JUDGE_LLM_MODEL": "unused",
            "JUDGE_LOG_LEVEL": "error",
        }
        command = [sys.executable, "-m", "app", "serve", "--port", str(port)]
        with (
            subprocess.Popen(
                command, cwd=ROOT, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process,
            httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
        ):
            try:
                wait_for(client, process)
                yield client, Path(f"/proc/{process.pid}")
            finally:
                process.terminate()


def wait_for(client, process):
    while process.poll() is None:
        with suppress(httpx.TransportError):
            client.get("/healthz")
            return
        time.sleep(0.1)
    raise SystemExit("The server did not start.")


def cpu_seconds(proc):
    return sum(map(int, (proc / "stat").read_text().split()[13:15])) / os.sysconf("SC_CLK_TCK")


def peak_mib(proc):
    return int((proc / "status").read_text().split("VmHWM:")[1].split()[0]) // 1024


def timed(call, *arguments, **options):
    began = time.perf_counter()
    return call(*arguments, **options), time.perf_counter() - began


def upload(client, name, data):
    return timed(client.post, "/v1/questions/import", files={"file": (name, data)})


def measure(count, kind):
    """Meanwhile an empty answer, which is stored and needs no model, is judged four times a second."""
    data, waits = bank(count, kind), []
    answer = {"question": "Why?", "key_points": ["because"], "type": "fact", "answer": ""}
    with server() as (client, proc), ThreadPoolExecutor(1) as pool:
        client.post("/v1/judgments", json=answer).raise_for_status()
        cpu = cpu_seconds(proc)
        importing = pool.submit(upload, client, f"bank.{kind}", data)
        while not importing.done():
            response, seconds = timed(client.post, "/v1/judgments", json=answer)
            waits.append(response.raise_for_status() and seconds)
            time.sleep(0.25)
        response, seconds = importing.result()
        assert response.json().get("created") == count, response.text
        return {
            "file_mib": round(len(data) / 2**20, 1),
            "seconds": round(seconds, 1),
            "cpu_seconds": round(cpu_seconds(proc) - cpu, 1),
            "peak_mib": peak_mib(proc),
            "median_wait": round(sorted(waits)[len(waits) // 2], 2),
            "longest_wait": round(max(waits), 2),
        }


def refusals():
    with zipfile.ZipFile(bomb := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(300 * 2**20))
    aliases = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(12))
    files = {"large.csv": bytes(21 * 2**20), "bomb.xlsx": bomb.getvalue(), "bomb.yaml": aliases}
    with server() as (client, _):
        for name, data in files.items():
            response, seconds = upload(client, name, data)
            assert response.status_code == 413, response.text
            yield name, round(seconds, 2)


def main():
    results = {}
    for kind in sys.argv[1:] or get_args(Format):
        small, large = measure(SMALL, kind), measure(LARGE, kind)
        ratios = {f"{name}_ratio": round(large[name] / small[name], 1) for name in ("seconds", "cpu_seconds")}
        results[kind] = large | ratios
        print(kind, results[kind], flush=True)
    print(json.dumps(results | {"refused_in_seconds": dict(refusals())}))


if __name__ == "__main__":
    main()
