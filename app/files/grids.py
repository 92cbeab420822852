"""From a grid of cells to rows: finding the header below any title, and passing over empty rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from app.errors import TooLargeError
from app.files.limits import MAX_COLUMNS
from app.files.names import Names, values_of
from app.files.rows import Reading, Row

HEADER_WITHIN = 30
"""Rows that are not empty."""


class Line(NamedTuple):
    number: int
    cells: Sequence[str]
    """Up to the last one that is filled."""
    faults: Sequence[tuple[int, str]] = ()
    """The index of each cell that has no value to read, and why."""


def trimmed(cells: list[str]) -> list[str]:
    while cells and not cells[-1].strip():
        cells.pop()
    return cells


def header_in(top: Sequence[Line], names: Names) -> Line | None:
    """The first line that names the most fields."""
    best = max(top, key=lambda line: names.fit(line.cells), default=None)
    return best if best and names.fit(best.cells) else None


def rows_of(
    lines: Iterable[Line], names: Names, reading: Reading, sheet: str | None = None
) -> Iterator[Row] | None:
    """The rows under the header, or None if there is no header."""
    filled = (line for line in lines if line.cells)
    top = list(islice(filled, HEADER_WITHIN))
    header = header_in(top, names)
    if header is None:
        return None
    return _under(header, chain(top[top.index(header) + 1 :], filled), names, reading, sheet)


def _under(
    header: Line, lines: Iterable[Line], names: Names, reading: Reading, sheet: str | None
) -> Iterator[Row]:
    if len(header.cells) > MAX_COLUMNS:
        raise TooLargeError(f"The file has more than the limit of {MAX_COLUMNS:,} columns.")
    layout = names.layout(tuple(header.cells))
    used = set(chain(*layout.values()))
    nameless = [index for index, name in enumerate(header.cells) if not name.strip()]
    for number, cells, faults in lines:
        if cells == header.cells:
            continue
        row = Row(values_of(layout, cells), number, sheet)
        row.fault = next((fault for index, fault in faults if index in used), None)
        overflows = len(cells) > len(header.cells)
        if overflows and sheet is None:
            row.fault = (
                "It has more cells than the header. Put quotes around a cell that holds the separator."
            )
        elif overflows or any(cell.strip() for cell in (cells[i] for i in nameless if i < len(cells))):
            reading.note("Cells in a column that has no name were left out.")
        # A row with nothing but a running number, as templates have, is an empty row.
        if row.fault or any(row.values.values()) or not all(cell.isdigit() for cell in cells if cell.strip()):
            yield row
