"""What reading a file gives."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from app.files.limits import MAX_ROWS, too_many_rows

_MOST_NOTES = 50


@dataclass(slots=True)
class Row:
    values: dict[str, Any]
    """By field name. A blank cell is None. Cells are text; JSON and YAML can give any JSON value."""
    row: int
    """From 1: a spreadsheet's row, a line of JSON Lines, or the place in a JSON or YAML list."""
    sheet: str | None = None
    """The worksheet, or the name of the list."""
    group: str | None = None
    """The name that the file groups the row under, where that is more than `Sheet1` or `questions`."""
    fault: str | None = None
    """Why the row cannot be trusted. If it is set, report it and do not use `values`."""

    @property
    def place(self) -> str:
        return place(self.sheet, self.row)


def place(sheet: str | None, row: int) -> str:
    return f"{sheet}, row {row}" if sheet else f"Row {row}"


@dataclass
class Reading:
    rows: list[Row] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What was passed over, such as an unknown column or a sheet with no header. Show these to the user."""

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if len(self.rows) == MAX_ROWS:
                raise too_many_rows()
            self.rows.append(row)

    def note(self, message: str) -> None:
        if len(self.notes) < _MOST_NOTES and (message := printable(message)) not in self.notes:
            self.notes.append(message)


def printable(text: str) -> str:
    """JSON can spell half of a surrogate pair, which no message can carry."""
    return text.encode(errors="backslashreplace").decode()


def shown(name: object) -> str:
    """A name from a file, fit for a message."""
    text = printable(" ".join(str(name)[:200].split()))
    return f"`{text[:60]}{'…' if len(text) > 60 else ''}`"
