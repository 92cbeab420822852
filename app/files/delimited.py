"""CSV and TSV, in and out."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice

from app.errors import InvalidError
from app.files import grids
from app.files.grids import Line
from app.files.limits import MAX_FILE, unreadable
from app.files.names import Names
from app.files.rows import Reading

Cell = str | int | float | bool | None

BOM = codecs.BOM_UTF8
"""Begin a file with it, or Excel reads UTF-8 as the local code page."""

_SEPARATORS = ",\t;|，"
# A spreadsheet runs a cell that begins so. Apostrophes that were there count too, so that reading undoes writing.
_FORMULA = re.compile(r"'*(?:[\t\r\n]|\s*[=+\-@＝＋－＠])")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def line(cells: Iterable[Cell], separator: str = ",") -> bytes:
    """One row of a file. Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    out = io.StringIO()
    guarded = (f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in cells)
    # Quoted, since a spreadsheet that is set to another separator would otherwise split a cell at it.
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC).writerow(guarded)
    return out.getvalue().encode()


def read(text: str, names: Names, reading: Reading) -> None:
    # The default of 128 KiB would refuse the file for one long cell, and not say where.
    csv.field_size_limit(MAX_FILE)
    separator = max(_SEPARATORS, key=lambda separator: _fit(text, separator, names))
    rows = grids.rows_of(_lines(text, separator), names, reading)
    if rows is None:
        raise InvalidError(
            f"The file has no header row that is understood. {names.missing()}", code="no_header"
        )
    reading.add(rows)


def _fit(text: str, separator: str, names: Names) -> tuple[int, int]:
    """The separator is the one that gives the best header."""
    top: list[Line] = []
    with suppress(InvalidError):
        top.extend(islice((line for line in _lines(text, separator) if line.cells), grids.HEADER_WITHIN))
    header = grids.header_in(top, names)
    return (names.fit(header.cells), len(header.cells)) if header else (0, 0)


def _lines(text: str, separator: str) -> Iterator[Line]:
    source = (found[0] for found in _LINE.finditer(text))
    records = csv.reader(source, delimiter=separator, strict=True, skipinitialspace=True)
    number = 0
    try:
        for number, cells in enumerate(records, 1):
            yield Line(number, [_unguarded(cell) for cell in grids.trimmed(cells)])
    except csv.Error:
        raise unreadable(
            f"Row {number + 1} has a quotation mark that is not closed where its cell ends. "
            "Put quotes around the whole cell, and double those inside it."
        ) from None


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
