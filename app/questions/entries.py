"""From a bank file to the entries that it would store. This needs no database, and runs in a thread."""

from dataclasses import dataclass, field

from app.files import reader
from app.files.limits import check_size
from app.files.names import mapping_of
from app.files.rows import Reading
from app.files.text import decode
from app.questions import store, weaknesses
from app.questions.columns import BANK, item_in
from app.questions.schemas import MAX_LISTED, ImportOptions, RowNote, RowWarning, WarningCode


@dataclass(slots=True)
class Entry:
    sheet: str | None
    row: int
    columns: store.Columns


@dataclass
class Remarks:
    """What there is to say of a file's rows. Past `MAX_LISTED`, they are only counted."""

    errors: list[RowNote] = field(default_factory=list)
    warnings: list[RowWarning] = field(default_factory=list)
    bad: int = 0
    warning_count: int = 0

    def refuse(self, entry: Entry, message: str) -> None:
        self.bad += 1
        if self.bad <= MAX_LISTED:
            self.errors.append(RowNote(sheet=entry.sheet, row=entry.row, message=message))

    def warn(self, entry: Entry, code: WarningCode, message: str) -> None:
        self.warning_count += 1
        if self.warning_count <= MAX_LISTED:
            self.warnings.append(RowWarning(sheet=entry.sheet, row=entry.row, code=code, message=message))


@dataclass
class BankFile:
    rows: int
    notes: list[str]
    entries: list[Entry] = field(default_factory=list)
    remarks: Remarks = field(default_factory=Remarks)


def read(data: bytes, name: str, options: ImportOptions) -> BankFile:
    reading = _rows(data, name, options)
    file = BankFile(len(reading.rows), reading.notes)
    # Each row is let go as its entry is made, so that the bank is not in memory twice.
    reading.rows.reverse()
    while reading.rows:
        row = reading.rows.pop()
        entry = Entry(row.sheet, row.row, {})
        try:
            item = item_in(row)
        except ValueError as error:
            file.remarks.refuse(entry, str(error))
            continue
        entry.columns = store.columns_of(item)
        file.entries.append(entry)
        for warning in weaknesses.by_rule(item):
            file.remarks.warn(entry, warning.code, warning.message)
    return file


def _rows(data: bytes, name: str, options: ImportOptions) -> Reading:
    columns = mapping_of(options.column)
    if reader.format_of(name) != "md":
        return reader.read(data, name, BANK, encoding=options.encoding, columns=columns)
    from app.questions import markdown

    check_size(len(data))
    return markdown.read(decode(data, options.encoding), columns)
