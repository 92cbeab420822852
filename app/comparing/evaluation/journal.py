"""A file of finished work, from which an interrupted evaluation goes on."""

import json
from contextlib import suppress
from pathlib import Path


class Journal:
    """A `Shelf`, with a line for each entry."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._entries: dict[str, str] = {}
        for line in path.read_bytes().splitlines() if path.exists() else ():
            # A line that an interruption cut short is work not done.
            with suppress(ValueError):
                key, value = json.loads(line)
                self._entries[key] = value

    def open(self) -> None:
        """Make sure that it can be written, before any call is paid for."""
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch()

    async def get(self, key: str) -> str | None:
        return self._entries.get(key)

    async def put(self, key: str, value: str) -> str:
        if key not in self._entries:
            with self._path.open("a") as file:
                # The line break comes first, to end any line that was cut short.
                file.write("\n" + json.dumps([key, value]))
            self._entries[key] = value
        return self._entries[key]
