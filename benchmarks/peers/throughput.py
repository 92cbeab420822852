"""Answers a second beside DeepEval, RAGAS, AutoRubric and autoevals. `make bench` runs it."""

import argparse
import json

import uvloop

from benchmarks import load
from benchmarks.peers import environment
from benchmarks.provider import LATENCY, provider
from tests.support.postgres import postgres
from tests.support.processes import serving

PEERS = ("autoevals", "deepeval", "deepeval_stock", "ragas", "autorubric")


async def ours(url, policy, clients, seconds):
    async with load.client_of(url, policy) as judge:
        return await load.measure(judge, clients, seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the interpreter of the peers' environment")
    parser.add_argument("--clients", type=int, default=64)
    parser.add_argument("--seconds", type=float, default=20, help="for each contender")
    options = parser.parse_args()
    results = {}

    def show(name, result):
        results[name] = result
        print(f"{name:<16}{result['per_second']:>10.1f}{result['median_ms']:>20.1f}", flush=True)

    print(f"{'':<16}{'answers/s':>10}{'one client, ms':>20}")
    with provider() as settings:
        with postgres() as database, serving(database_url=database.url, **settings) as service:
            for policy in ("key_points", "fast"):
                show(policy, uvloop.run(ours(service.base_url, policy, options.clients, options.seconds)))
            last = service.get("/v1/judgments?limit=1").json()["items"][0]["id"]
            assert all(
                call["messages"] and call["reply"]
                for call in service.get(f"/v1/judgments/{last}/audit").json()["calls"]
            )
        for name in PEERS:
            show(
                name,
                environment.run(
                    options.python,
                    "contenders",
                    settings["llm_base_url"],
                    name,
                    options.clients,
                    options.seconds,
                ),
            )
    rate = {name: result["per_second"] for name, result in results.items()}
    ratios = {
        "vs_deepeval": rate["key_points"] / rate["deepeval"],
        "vs_autoevals": rate["fast"] / rate["autoevals"],
        "vs_deepeval_stock": rate["key_points"] / rate["deepeval_stock"],
        "vs_ragas": rate["key_points"] / rate["ragas"],
        "vs_autorubric": rate["key_points"] / rate["autorubric"],
        "latency_ratio": results["key_points"]["median_ms"] / 1000 / LATENCY,
    }
    print(json.dumps({name: round(ratio, 3) for name, ratio in ratios.items()}))


if __name__ == "__main__":
    main()
