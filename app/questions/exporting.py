"""Writing the bank as a file that imports to the same bank."""

import asyncio
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import yaml

from app.files import delimited
from app.questions import cells, store
from app.questions.items import Item
from app.questions.schemas import ExportQuery, Format
from app.questions.tables import question_versions, questions
from app.runtime import Runtime

MEDIA_TYPES: dict[Format, str] = {
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "yaml": "application/yaml",
    "csv": "text/csv; charset=utf-8",
    "tsv": "text/tab-separated-values; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "md": "text/markdown; charset=utf-8",
}
_HEADER = list(Item.model_fields)
_CHUNK = 2**20
_BATCH = 1000


class Exporter:
    def __init__(self, runtime: Runtime) -> None:
        self._db = runtime.db

    async def chunks(self, wanted: ExportQuery) -> Iterator[bytes]:
        """The file is whole before any of it is sent, so that a failure is never a short file."""
        query = store.NEWEST.with_only_columns(
            questions.c.id, questions.c.external_id, questions.c.wording_hash, question_versions.c.item
        ).where(store.ACTIVE, store.matching(wanted))
        rows: list[Any] = []
        async with (
            self._db.stream() as connection,
            connection.stream(query.order_by(questions.c.created_at, questions.c.id)) as result,
        ):
            async for batch in result.partitions(_BATCH):
                rows += batch
        with ExitStack() as stack:
            file = stack.enter_context(SpooledTemporaryFile(_CHUNK))
            await asyncio.to_thread(write, file, _items(rows), wanted.format)
            stack.pop_all()
        return _read_out(file)


def _read_out(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        while chunk := file.read(_CHUNK):
            yield chunk


def _items(rows: list[Any]) -> Iterator[Item]:
    """Questions that only the bank's id tells apart are written with that id."""
    alike = Counter(row.wording_hash for row in rows)
    for row in rows:
        item = Item.model_validate_json(row.item)
        yield item if item.id or alike[row.wording_hash] == 1 else item.model_copy(update={"id": str(row.id)})


def write(file: IO[bytes], items: Iterable[Item], kind: Format) -> None:
    rows = ([cell or None for cell in cells.row_of(item).values()] for item in items)
    if kind == "xlsx":
        from app.files import workbooks

        workbooks.write(file, _HEADER, rows)
    elif kind in {"csv", "tsv"}:
        separator = "," if kind == "csv" else "\t"
        file.write(delimited.BOM + delimited.line(_HEADER, separator))
        for row in rows:
            file.write(delimited.line(row, separator))
    else:
        for text in {"json": _json, "jsonl": _json_lines, "yaml": _yaml, "md": _markdown}[kind](items):
            file.write(text.encode())


def _record(item: Item) -> dict[str, Any]:
    record = item.model_dump(mode="json", exclude_defaults=True)
    for name, amount in (("key_points", "weight"), ("pitfalls", "penalty")):
        if name in record:
            record[name] = [_shortest(point, amount) for point in record[name]]
    return record


def _shortest(point: dict[str, Any], amount: str) -> Any:
    return point["text"] if cells.points_of([point["text"]], amount) == [point] else point


def _json(items: Iterable[Item]) -> Iterator[str]:
    yield "["
    for number, item in enumerate(items):
        text = json.dumps(_record(item), ensure_ascii=False, indent=2)
        yield ("," if number else "") + f"\n{text}".replace("\n", "\n  ")
    yield "\n]\n"


def _json_lines(items: Iterable[Item]) -> Iterator[str]:
    return (json.dumps(_record(item), ensure_ascii=False) + "\n" for item in items)


def _yaml(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        # PyYAML writes these line breaks bare unless all is escaped, and they would come back as spaces.
        readable = not re.search("[\x85\u2028\u2029]", item.model_dump_json())
        yield yaml.safe_dump([_record(item)], allow_unicode=readable, sort_keys=False, width=_CHUNK)


def _markdown(items: Iterable[Item]) -> Iterator[str]:
    from app.questions import markdown

    before = None
    for item in items:
        yield markdown.section(item, before)
        before = item
