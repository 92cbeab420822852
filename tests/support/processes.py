"""The command, run as a process of its own."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress

import httpx

COMMAND = [sys.executable, "-m", "app"]


def variables(settings):
    return {f"JUDGE_{name.upper()}": str(value) for name, value in settings.items()}


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.05)


@contextmanager
def working(**settings):
    """The process of `answer-judge worker`."""
    with subprocess.Popen([*COMMAND, "worker"], env=os.environ | variables(settings)) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def serving(*arguments, **settings):
    """A client of `answer-judge serve`, with the `process` and a function that reads its `log`."""
    port = free_port()
    with (
        tempfile.TemporaryFile("a+") as output,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=90, trust_env=False) as client,
        subprocess.Popen(
            [*COMMAND, "serve", "--port", str(port), *arguments],
            env=os.environ | variables(settings),
            stdout=output,
            stderr=output,
        ) as process,
    ):

        def log():
            output.seek(0)
            return output.read()

        def ready():
            assert process.poll() is None, log()
            with suppress(httpx.TransportError):
                return client.get("/readyz").is_success

        try:
            wait_for(ready)
            client.process, client.log = process, log
            yield client
        finally:
            process.terminate()
