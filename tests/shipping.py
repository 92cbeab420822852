"""Tries an installed copy from outside the checkout, with the Dockerfile's own commands.

Usage: python -m tests.shipping VENV
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx

from tests.support.api import ANSWER, QUESTION
from tests.support.processes import free_port, variables, wait_for
from tests.support.provider import Provider


def main(venv):
    port = str(free_port())
    # The image listens on every address. A test has no reason to.
    dockerfile = Path("Dockerfile").read_text().replace("8000", port).replace("0.0.0.0", "127.0.0.1")
    probe, entrypoint, arguments = map(json.loads, re.findall(r"(?:CMD|ENTRYPOINT) (\[.*\])", dockerfile))
    with Provider() as provider, tempfile.TemporaryDirectory() as folder:
        env = {"PATH": f"{venv}/bin{os.pathsep}{os.defpath}", "XDG_DATA_HOME": folder}
        outside = {"cwd": folder, "env": env | variables(provider.settings | {"api_key": "key"})}
        subprocess.run([*entrypoint, "migrate"], check=True, **outside)
        with subprocess.Popen([*entrypoint, *arguments], **outside) as service:
            try:
                wait_for(lambda: subprocess.run(probe, capture_output=True, **outside).returncode == 0)
                reply = httpx.post(
                    f"http://127.0.0.1:{port}/v1/judgments",
                    json=QUESTION | {"answer": ANSWER},
                    headers={"Authorization": "Bearer key"},
                    trust_env=False,
                )
                assert reply.json()["score"] == 2, reply.text
            finally:
                service.terminate()
    print("The installed copy migrated a database and judged an answer.")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
