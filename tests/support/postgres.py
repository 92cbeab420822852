"""A throwaway Postgres server.

python -m tests.support.postgres COMMAND...   runs the command with TEST_POSTGRES_URL set to one.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.processes import free_port


def programs():
    if debian := sorted(
        Path("/usr/lib/postgresql").glob("*/bin/pg_ctl"), key=lambda path: float(path.parts[-3])
    ):
        return debian[-1].parent
    if found := shutil.which("pg_ctl"):
        return Path(found).resolve().parent
    sys.exit("PostgreSQL's server programs are not installed.")


class Server:
    def __init__(self, folder, durable):
        self._folder, port = folder, free_port()
        self._options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c max_connections=400"
        self._options += "" if durable else " -c fsync=off"
        self.url = f"postgresql://judge@127.0.0.1:{port}/postgres"
        # Postgres refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-U", "judge", "-A", "trust", "-E", "UTF8", "--locale", "C.UTF-8", "--no-sync")

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", f"{self._folder}/log", "-o", self._options)

    def crash(self):
        """Stop with no checkpoint, so that the next start has to recover."""
        self._run("pg_ctl", "stop", "-m", "immediate")

    def _run(self, program, *arguments):
        command = [programs() / program, *arguments, "-D", f"{self._folder}/data"]
        subprocess.run(command, check=True, cwd=self._folder, user=self._user, stdout=subprocess.DEVNULL)


@contextmanager
def postgres(*, durable=True):
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, durable)
        server.start()
        try:
            yield server
        finally:
            server.crash()


if __name__ == "__main__":
    with postgres(durable=False) as server:
        status = subprocess.run(sys.argv[1:], env=os.environ | {"TEST_POSTGRES_URL": server.url}).returncode
    sys.exit(status)
