"""Clearing deleted text out of a SQLite file.

`secure_delete` zeroes a deleted row, but old copies stay in the write-ahead log, and now and then in the
unused part of a page that the row was once moved out of. So the file is rebuilt and the log emptied.
"""

import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

from app import logs

MAX_REBUILT = 256 * 2**20
"""Writes wait for a rebuild, so a larger file is left for its operator to rebuild."""

_LOCK_SECONDS = 0.25
_PAUSE_SECONDS = 0.5


class Scrubber:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = asyncio.Lock()
        self._asked = self._done = 0

    async def scrub(self) -> None:
        """Clear all that was deleted before this call. Calls that come together share one pass."""
        self._asked = mine = self._asked + 1
        async with self._lock:
            if self._done < mine:
                covered = self._asked
                if self._path.stat().st_size <= MAX_REBUILT:
                    await self._run("VACUUM")
                else:
                    logs.log.warning("database_too_large_to_rebuild")
                await self._run("PRAGMA wal_checkpoint(TRUNCATE)")
                self._done = covered

    async def _run(self, statement: str) -> None:
        # Short tries, because a checkpoint that waits for a reader holds up every writer.
        while await asyncio.to_thread(self._finds_busy, statement):
            await asyncio.sleep(_PAUSE_SECONDS)

    def _finds_busy(self, statement: str) -> bool:
        with closing(sqlite3.connect(self._path, _LOCK_SECONDS, isolation_level=None)) as connection:
            try:
                row = connection.execute(statement).fetchone()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    return True
                raise
        return bool(row and row[0])
