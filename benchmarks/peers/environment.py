"""Running a script in the peers' own environment, with their telemetry off and nothing but loopback to call."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

QUIET = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "RAGAS_DO_NOT_TRACK": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LANGSMITH_TRACING": "false",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
}


def run(python, module, provider_url, *arguments):
    """The JSON on the last line that the module prints."""
    with tempfile.TemporaryDirectory() as folder:
        env = QUIET | {
            "OPENAI_BASE_URL": provider_url,
            "OPENAI_API_KEY": "none",
            "HOME": folder,
            "PATH": os.defpath,
        }
        env["PYTHONPATH"] = str(Path(__file__).parents[2])
        command = [Path(python).absolute(), "-m", f"benchmarks.peers.{module}", *map(str, arguments)]
        printed = subprocess.run(
            command, env=env, cwd=folder, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
    return json.loads(printed.splitlines()[-1])
