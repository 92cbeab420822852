from typing import Literal, NamedTuple


class Result(NamedTuple):
    subject: str
    status: Literal["ok", "note", "FAIL"]
    """A note is something that the service can do without."""
    text: str
