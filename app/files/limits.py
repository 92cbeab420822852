"""How much a file may hold."""

from pathlib import Path

from app.errors import InvalidError, TooLargeError

MAX_FILE = 20 * 2**20
MAX_UNPACKED = 200 * 2**20
MAX_ROWS = 50_000
MAX_COLUMNS = 1000
MAX_DEPTH = 32
VALUE_OVERHEAD = 64
"""About the bytes that an empty list or record takes in memory."""


def check_size(size: int) -> None:
    if size > MAX_FILE:
        raise TooLargeError(f"The file is larger than the limit of {MAX_FILE >> 20} MiB ({MAX_FILE} bytes).")


def bytes_of(path: Path) -> bytes:
    """A file's bytes, of which no more than the limit are ever read."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE + 1)
    except OSError as error:
        raise InvalidError(f"Cannot read {path}: {error.strerror}.", code="unreadable_file") from None
    check_size(len(data))
    return data


def too_many_rows() -> TooLargeError:
    return TooLargeError(f"The file has more than the limit of {MAX_ROWS:,} rows.", code="too_many_rows")


def unreadable(message: str) -> InvalidError:
    return InvalidError(message, code="unreadable_file")


def too_deep() -> InvalidError:
    return unreadable(f"The file is nested more than {MAX_DEPTH} levels deep.")


class Unpacked:
    """Counts what a file expands to, since a zip, a shared string or an alias can stand for far more."""

    def __init__(self) -> None:
        self.size = 0

    def add(self, size: int) -> None:
        self.size += size
        if self.size > MAX_UNPACKED:
            raise TooLargeError(f"The file unpacks to more than the limit of {MAX_UNPACKED >> 20} MiB.")
