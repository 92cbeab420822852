"""From a file, as people save it, to rows of the fields that a caller wants."""

from collections.abc import Mapping
from pathlib import PurePath

from app.errors import InvalidError
from app.files import delimited, records, yaml_values
from app.files.limits import check_size, unreadable
from app.files.names import Fields, Names
from app.files.rows import Reading, shown
from app.files.text import decode

_FORMATS = {
    **{name: name for name in ("json", "jsonl", "yaml", "csv", "tsv", "xlsx", "md")},
    **{"ndjson": "jsonl", "yml": "yaml", "tab": "tsv", "txt": "tsv", "xlsm": "xlsx", "markdown": "md"},
}
_ZIP = b"PK\x03\x04"
_OLD_OR_LOCKED_WORKBOOK = b"\xd0\xcf\x11\xe0"


def format_of(name: str) -> str | None:
    """The format that a file's name ends in. Excel saves its "Unicode Text" as `.txt`."""
    return _FORMATS.get(PurePath(name).suffix.lower().removeprefix("."))


def read(
    data: bytes,
    name: str,
    fields: Fields,
    *,
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Reading:
    """Read JSON, JSON Lines, YAML, CSV, TSV or xlsx. It takes a while, so call it in a thread.

    `columns` maps a column's name to a field, or to "" to leave it out. A fault of the whole file raises a
    `RequestError`; a fault of one row is on that row.
    """
    check_size(len(data))
    reading = Reading()
    names = Names(fields, columns or {}, reading)
    if data.startswith(_OLD_OR_LOCKED_WORKBOOK):
        raise unreadable("The file is an .xls workbook, or has a password. Save it as a plain .xlsx.")
    if data.startswith(_ZIP) or format_of(name) == "xlsx":
        from app.files import workbooks

        workbooks.read(data, names, reading)
    else:
        _read_text(data, name, encoding, names, reading)
    if not reading.rows:
        raise InvalidError(" ".join(("The file has no rows.", *reading.notes)), code="empty_file")
    names.check_mapping_was_used()
    return reading


def _read_text(data: bytes, name: str, encoding: str | None, names: Names, reading: Reading) -> None:
    kind = format_of(name)
    if kind in {None, "md"}:
        raise InvalidError(
            f"The name {shown(name)} does not say a format that can be read, such as .json, .jsonl, .yaml, "
            ".csv, .tsv or .xlsx.",
            code="unknown_format",
        )
    text = decode(data, encoding)
    if not text or text.isspace():
        return
    if kind == "json" or (kind == "jsonl" and text.lstrip().startswith("[")):
        records.read_json(text, names, reading)
    elif kind == "jsonl":
        records.read_json_lines(text, names, reading)
    elif kind == "yaml":
        records.read_value(yaml_values.documents(text), names, reading)
    else:
        delimited.read(text, names, reading)
