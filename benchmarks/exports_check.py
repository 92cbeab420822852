"""Has TRL train on each training export for one step, and RAGAS load its own.

python -m benchmarks.exports_check --trl PYTHON --ragas PYTHON

Each PYTHON is the interpreter of an environment that has that library, and need not have this project.
"""

import argparse
import os
import subprocess
import tempfile
from pathlib import Path

from tests.comparing.judges import QUESTION, answers, script
from tests.support import api
from tests.support.processes import serving
from tests.support.provider import Provider

FILES = {
    "distillation.jsonl": "distillation?mix_vanilla=true",
    "best-of-n.jsonl": "best-of-n",
    "preferences.jsonl": "preferences",
    "ragas.jsonl": "judgments?format=ragas",
}
NO_TELEMETRY = {"RAGAS_DO_NOT_TRACK": "true", "HF_HUB_DISABLE_TELEMETRY": "1", "DO_NOT_TRACK": "1"}


def export_to(folder):
    with (
        Provider() as provider,
        serving(database_url=f"sqlite:///{folder}/judge.db", **provider.settings) as service,
    ):
        script(provider)
        for body in (
            {"question": QUESTION, "answers": answers(3, 1, 4, 2)},
            {"question": QUESTION, "answers": answers(5, 6), "strategy": "vanilla"},
            {"question": "什么是索引？", "answers": [f"一种排好序的结构 worth {n}" for n in (15, 25)]},
        ):
            service.post("/v1/comparisons", json=body).raise_for_status()
        for more in (
            {"answer": api.ANSWER, "contexts": ["An index is a sorted copy."]},
            {"answer": "加快查询"},
        ):
            service.post("/v1/judgments", json=api.QUESTION | more).raise_for_status()
        for name, route in FILES.items():
            Path(folder, name).write_bytes(service.get(f"/v1/exports/{route}").raise_for_status().content)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trl", required=True)
    parser.add_argument("--ragas", required=True)
    reader = Path(__file__).with_name("exports_readers.py")
    with tempfile.TemporaryDirectory() as folder:
        pythons = vars(parser.parse_args())
        export_to(folder)
        for library, python in pythons.items():
            subprocess.run([python, "-I", reader, library, folder], check=True, env=os.environ | NO_TELEMETRY)


if __name__ == "__main__":
    main()
