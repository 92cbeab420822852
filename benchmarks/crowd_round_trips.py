"""How long a comparison on a new question takes, in round trips to a provider of fixed latency.

python -m benchmarks.crowd_round_trips
"""

import tempfile
import time
from itertools import islice
from statistics import median

from tests.comparing.judges import answers, script
from tests.support.processes import serving
from tests.support.provider import Provider

LATENCY = 1.0
RUNS = 5
CASES = {
    "2 answers, no rewrites": (2, False),
    "2 answers, with rewrites": (2, True),
    "16 answers, with rewrites": (16, True),
}


def main():
    with (
        Provider() as provider,
        tempfile.TemporaryDirectory() as folder,
        serving(database_url=f"sqlite:///{folder}/judge.db", **provider.settings) as service,
    ):
        provider.latency, worths = LATENCY, iter(range(1000))
        for name, (count, telling) in CASES.items():
            script(provider, crowd=range(1000, 1016), telling=telling)
            seconds = []
            for run in range(RUNS):
                # New answers each time, or the cache would have the rewrites.
                texts = answers(*islice(worths, count))
                body = {"question": f"{name}: question {run}?", "answers": texts, "n": 16, "k": 16}
                started = time.perf_counter()
                result = service.post("/v1/comparisons", json=body).json()
                seconds.append(time.perf_counter() - started)
                assert result["winner"] == len(texts) - 1, result
            print(f"{name}: {result['usage']['calls']} calls, {median(seconds) / LATENCY:.1f} round trips")


if __name__ == "__main__":
    main()
