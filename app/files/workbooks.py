"""Excel workbooks, in and out. Import this only when one is needed: openpyxl is slow to load."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from datetime import datetime, time
from typing import IO, Any

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils import column_index_from_string, get_column_letter

from app.errors import InvalidError, RequestError, TooLargeError
from app.files import grids
from app.files.delimited import Cell
from app.files.grids import Line
from app.files.limits import MAX_FILE, Unpacked, unreadable
from app.files.names import Names
from app.files.rows import Reading, shown

MAX_CELL = 32_767
_LAST_ROW = 1_048_576
_MOST_COMPRESSED = 200
_CELL_OVERHEAD = 16
_CHUNK = 2**20
_UNNAMED = re.compile(r"(?:sheet|工作表|表)\s*\d*(?:\s*\(\d+\))?", re.IGNORECASE)
# The format spells a character that XML cannot hold as _x000D_.
_ESCAPED = re.compile(r"_x(00[0-9A-Fa-f]{2}|FFF[EF])_")
_TO_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_MERGED = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})"')
_UNCOMPUTED = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')


def write(file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[Cell]]) -> None:
    """A workbook of one sheet, in which text is never a formula, a number or a date."""
    book = Workbook(write_only=True)
    sheet = book.create_sheet("Sheet1")
    sheet.freeze_panes = "A2"
    for index in range(len(header)):
        sheet.column_dimensions[get_column_letter(index + 1)].width = 24
    try:
        sheet.append([_cell(sheet, name, 1) for name in header])
        for number, row in enumerate(rows, 2):
            sheet.append([_cell(sheet, value, number) for value in row])
    finally:
        # Saving is also what removes openpyxl's temporary file.
        book.save(file)


def _cell(sheet: Any, value: Cell, number: int) -> Any:
    if not isinstance(value, str):
        return value
    text = _TO_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if len(text) > MAX_CELL:
        raise InvalidError(
            f"Row {number} has a cell longer than Excel's limit of {MAX_CELL:,} characters. Choose another format.",
            code="cell_too_long",
        )
    cell = WriteOnlyCell(sheet, text)
    cell.data_type, cell.number_format = "s", "@"
    return cell


def read(data: bytes, names: Names, reading: Reading) -> None:
    # openpyxl warns of each feature that it would lose on saving, such as a drop-down list.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_unpacked(archive, len(data))
            with closing(
                load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False)
            ) as book:
                _read_sheets(book, archive, names, reading)
    except RequestError:
        raise
    except Exception as error:
        # openpyxl has no error of its own: a damaged file raises whatever the code that met it does.
        raise unreadable("The file is damaged, or is not an .xlsx workbook.") from error


def _check_unpacked(archive: zipfile.ZipFile, packed: int) -> None:
    """The declared sizes can be trusted, because `zipfile` reads no further than they say."""
    size = sum(member.file_size for member in archive.infolist())
    Unpacked().add(size)
    if size > max(MAX_FILE, packed * _MOST_COMPRESSED):
        raise TooLargeError(f"The file unpacks to more than the limit of {_MOST_COMPRESSED} times its size.")


def _read_sheets(book: Any, archive: zipfile.ZipFile, names: Names, reading: Reading) -> None:
    unpacked, read = Unpacked(), 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            reading.note(f"The sheet {shown(sheet.title)} is hidden, and was left out.")
            continue
        before = unpacked.size
        rows = grids.rows_of(_lines(sheet, archive, unpacked), names, reading, sheet.title)
        if rows is not None:
            read += 1
            reading.add(rows)
        elif unpacked.size > before:
            reading.note(
                f"The sheet {shown(sheet.title)} has no header row that is understood, and was left out."
            )
    if not read:
        raise InvalidError(
            f"No sheet has a header row that is understood. {names.missing()}", code="no_header"
        )
    if len({row.sheet for row in reading.rows}) > 1:
        for row in reading.rows:
            row.group = None if _UNNAMED.fullmatch(row.sheet or "") else row.sheet


def _lines(sheet: Any, archive: zipfile.ZipFile, unpacked: Unpacked) -> Iterator[Line]:
    merged, uncomputed = _layout(archive, sheet._worksheet_path)
    # The size that a sheet declares is often wrong, and openpyxl would cut or pad the rows to it.
    sheet.reset_dimensions()
    spanning: dict[int, tuple[int, str]] = {}
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW:
            raise unreadable(f"The sheet {shown(sheet.title)} goes past Excel's last row.")
        cells = [_text(cell) for cell in row]
        faults = [
            (i, f"Cell {c.coordinate} holds the error {c.value}.")
            for i, c in enumerate(row)
            if c.data_type == "e"
        ]
        for index in uncomputed.get(number, ()):
            cells[index : index + 1] = ["="]
            faults.append((index, "A formula in it has no saved value. Open the file in Excel and save it."))
        spanning = {index: span for index, span in spanning.items() if span[0] >= number}
        if grids.trimmed(cells):
            _fill_down(cells, spanning)
            spanning |= {
                index: (last, cells[index]) for index, last in merged.get(number, ()) if index < len(cells)
            }
        unpacked.add(sum(map(len, cells)) + _CELL_OVERHEAD * max(len(row), len(cells)))
        yield Line(number, grids.trimmed(cells), faults)


def _fill_down(cells: list[str], spanning: dict[int, tuple[int, str]]) -> None:
    """A cell that is merged over several rows, as a topic often is, belongs to each of them."""
    for index, (_, text) in spanning.items():
        cells += [""] * (index + 1 - len(cells))
        cells[index] = text


def _layout(
    archive: zipfile.ZipFile, path: str
) -> tuple[dict[int, set[tuple[int, int]]], dict[int, set[int]]]:
    """By row, what openpyxl does not tell when it streams: merged cells, and formulas that have no value."""
    merged: dict[int, set[tuple[int, int]]] = {}
    uncomputed: dict[int, set[int]] = {}
    with archive.open(path) as xml:
        text = b""
        while chunk := xml.read(_CHUNK):
            text = text[-MAX_CELL:] + chunk
            for column, first, last in _MERGED.findall(text):
                merged.setdefault(int(first), set()).add((_index(column), int(last)))
            for column, number in _UNCOMPUTED.findall(text) if b"<f>" in text else ():
                uncomputed.setdefault(int(number), set()).add(_index(column))
    return merged, uncomputed


def _index(column: bytes) -> int:
    return column_index_from_string(column.decode()) - 1


def _text(cell: Any) -> str:
    """A cell as the person who typed it sees it."""
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return _ESCAPED.sub(lambda found: chr(int(found[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime):
        return value.date().isoformat() if value.time() == time() else value.isoformat(" ")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if re.fullmatch(r"0(\.0+)?%", cell.number_format):
        return f"{value * 100:.15g}%"
    return f"{value:.15g}".zfill(len(cell.number_format) if not cell.number_format.strip("0") else 0)
