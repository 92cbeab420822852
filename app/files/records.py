"""JSON, JSON Lines and YAML: lists of records, which may be grouped under names."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from app.errors import InvalidError
from app.files.limits import MAX_DEPTH, VALUE_OVERHEAD, Unpacked, too_deep, unreadable
from app.files.names import Names, plain, values_of
from app.files.rows import Reading, Row, printable, shown

# Keys that only wrap a list, and do not name a group.
_WRAPPERS = frozenset(
    "questions questionlist questionbank bank items data rows records list results answers labels topics "
    "categories groups sections 题库 题目 问题 题目列表 数据".split()
)
_GROUP_NAMES = frozenset("topic category name title section 主题 分类 类别 名称".split())


def read_json(text: str, names: Names, reading: Reading) -> None:
    try:
        value = _loads(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" and "\n" not in text[: error.pos].strip():
            return read_json_lines(text, names, reading)
        raise unreadable(
            f"The file is not valid JSON: {error.msg} (line {error.lineno}, column {error.colno})."
        ) from None
    return read_value(value, names, reading)


def read_json_lines(text: str, names: Names, reading: Reading) -> None:
    lines = enumerate((found[0] for found in re.finditer(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text)), 1)
    reading.add(_line(line, number, names) for number, line in lines if line.strip())


def _line(line: str, number: int, names: Names) -> Row:
    try:
        return _record(_loads(line), names, Row({}, number))
    except json.JSONDecodeError as error:
        return Row({}, number, fault=f"It is not valid JSON: {error.msg} (column {error.colno}).")
    except InvalidError as error:
        return Row({}, number, fault=str(error))


def _loads(text: str) -> Any:
    Unpacked().add(VALUE_OVERHEAD * (text.count("{") + text.count("[")))
    try:
        return json.loads(text, object_pairs_hook=_object, strict=False)
    except RecursionError:
        raise too_deep() from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise unreadable("A number in the file is too long.") from None


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(found := dict(pairs)) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise unreadable(f"The key {shown(key)} is given twice in one object.")
    return found


def read_value(value: Any, names: Names, reading: Reading) -> None:
    reading.add(_Walk(names, reading).rows(value if isinstance(value, list) else [value], None, None, 0))
    if reading.rows and not any(names.fit(row.values) for row in reading.rows):
        raise InvalidError(f"No record has a field that is understood. {names.missing()}", code="no_header")


class _Walk:
    def __init__(self, names: Names, reading: Reading) -> None:
        self._names, self._reading = names, reading

    def rows(self, items: list[Any], sheet: str | None, group: str | None, depth: int) -> Iterator[Row]:
        if depth > MAX_DEPTH:
            raise too_deep()
        for number, item in enumerate(items, 1):
            if isinstance(item, list):
                yield from self.rows(item, sheet, group, depth + 1)
            elif self._holds_records(item):
                yield from self._groups(item, group, depth + 1)
            elif item is not None and item != {}:
                yield _record(item, self._names, Row({}, number, sheet, group))

    def _holds_records(self, item: Any) -> bool:
        if not isinstance(item, dict):
            return False
        nested = [key for key, value in item.items() if _has_objects(value)]
        if self._names.fit(key for key, value in item.items() if not _has_objects(value)):
            return False
        # A record that lacks its required field is still a record, though its key points are objects.
        return any(self._names.field_of(key) not in self._names.fields.lists for key in nested)

    def _groups(self, item: dict[str, Any], group: str | None, depth: int) -> Iterator[Row]:
        named = (v for key, v in item.items() if plain(key) in _GROUP_NAMES and isinstance(v, str))
        own = next(named, None)
        # Beside a list called `Networks`, one called `Data` is a topic too.
        among_groups = any(
            isinstance(v, list) and _has_objects(v) and plain(k) not in _WRAPPERS for k, v in item.items()
        )
        for number, (key, value) in enumerate(item.items(), 1):
            if not _has_objects(value):
                if value and value is not own:
                    self._reading.note(f"{shown(key)} is not a list of records, and was left out.")
                continue
            name = (own or group) if plain(key) in _WRAPPERS and not among_groups else key
            sheet = name and printable(name[:200])
            if isinstance(value, list):
                yield from self.rows(value, sheet, name, depth)
            elif self._holds_records(value):
                yield from self.rows([value], sheet, name, depth)
            elif self._names.fit(value):
                # Records that are keyed one by one: the key tells them apart, and is no group.
                yield _record(value, self._names, Row({}, number, sheet, group))
            else:
                self._reading.note(f"{shown(key)} is not a list of records, and was left out.")


def _has_objects(value: Any) -> bool:
    return isinstance(value, dict) or (isinstance(value, list) and any(isinstance(v, dict) for v in value))


def _record(item: Any, names: Names, row: Row) -> Row:
    if isinstance(item, dict):
        row.values = values_of(names.layout(tuple(item)), list(item.values()))
    else:
        row.fault = "It is not a record with named fields."
    return row
