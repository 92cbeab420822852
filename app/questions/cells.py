"""Lists in one cell: key points with their weights, pitfalls with their penalties, and tags."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from app.files.names import is_blank, plain
from app.questions.items import Item, tidy

_CIRCLED = "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳"
_HAN_NUMBERS = "一二三四五六七八九十"
_NUMBER = rf"[(（]\d{{1,2}}[)）]|\d{{1,2}}(?:[.．](?!\d)|[、)）])|[{_CIRCLED}]|[{_HAN_NUMBERS}]、|（[{_HAN_NUMBERS}]）"
_MARKER = re.compile(rf"(?:{_NUMBER}|[-*+–]\s|-(?=[\u3400-\u9fff])|[•·●▪◦‣■◆])\s*")
_INLINE_NUMBER = re.compile(rf"(?:^|(?<=[\s;；。，\u3400-\u9fff])|(?=[{_CIRCLED}（]))(?:{_NUMBER})")
_AMOUNT = r"(\d{1,4}(?:\.\d{1,6})?)"
_WORTH = re.compile(
    rf"[(（\[【]\s*(?:(?:weight|penalty|权重|分值|扣分?)\s*[:：=]?\s*{_AMOUNT}\s*分?"
    rf"|-?{_AMOUNT}\s*(?:分|points?|pts?|marks?))\s*[)）\]】][。.]?$",
    re.IGNORECASE,
)
_TEXT_KEYS = frozenset("text point keypoint pitfall content description 要点 内容 描述".split())
_AMOUNT_KEYS = frozenset("weight penalty score points 权重 分值 分数 扣分".split())
_TAG_SEPARATOR = re.compile(r"[,，;；、|\n]")
_QUOTED = "|".join(rf"{quote}[^{quote}\\]*{quote}" for quote in "'\"")
_LONGEST_CELL = 200_000


def text_of(value: Any) -> Any:
    """A number or a truth value as the text that it was. Anything else is left for validation."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else value


def number_of(value: Any) -> Any:
    """Text that spells a number, as that number. Anything else is left for validation."""
    if isinstance(value, str) and re.fullmatch(r"\s*-?\d{1,9}(\.\d+)?\s*", value):
        value = float(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def points_of(value: Any, amount: str) -> Any:
    """Key points or pitfalls as a request has them. `amount` is `weight` or `penalty`."""
    if isinstance(value, dict):
        is_one = not _TEXT_KEYS.isdisjoint(map(plain, value))
        value = [value] if is_one else [{"text": text, amount: number} for text, number in value.items()]
    elif isinstance(value := text_of(value), str):
        value = _literal_list(value) or split(value)
    if not isinstance(value, list):
        return value
    return [_point(entry, amount) for entry in value if not is_blank(entry)]


def _point(entry: Any, amount: str) -> Any:
    if isinstance(entry := text_of(entry), str):
        worth = _WORTH.search(entry := entry.strip())
        if worth and worth.start():
            return {"text": entry[: worth.start()].strip(), amount: float(worth[1] or worth[2])}
        return {"text": entry}
    if not isinstance(entry, dict):
        return entry
    point = {}
    for key, value in entry.items():
        if plain(key) in _TEXT_KEYS and "text" not in point:
            point["text"] = text_of(value)
        elif plain(key) not in _AMOUNT_KEYS or amount in point:
            point[key] = value
        elif value is not None:
            point[amount] = number_of(value)
    return point


def _literal_list(cell: str) -> list[Any] | None:
    if cell.lstrip().startswith(('["', "[{", "[\n", "[ ")):
        with suppress(ValueError, RecursionError):
            return list(json.loads(cell))
    # As pandas writes a list. With no backslash in it, it has no escapes to undo.
    if re.fullmatch(rf"\[(?:{_QUOTED})(?:, ?(?:{_QUOTED}))*\]", cell):
        return [quoted[1:-1] for quoted in re.findall(_QUOTED, cell)]
    return None


def split(cell: str) -> list[str]:
    """The entries of a cell: by its lines if it has several, else by its numbers, else by its semicolons."""
    if len(cell) > _LONGEST_CELL:
        return [cell]
    cell = tidy(cell)
    if cell in {"", "[]"}:
        return []
    return by_lines(cell) if "\n" in cell else _cleaned(_by_numbers(cell) or _by_separators(cell))


def _cleaned(entries: Iterable[str]) -> list[str]:
    return [entry for entry in (entry.strip().rstrip(";；").strip() for entry in entries) if entry]


def is_marked(text: str) -> bool:
    return bool(_MARKER.match(text))


def by_lines(cell: str) -> list[str]:
    """In a marked list, a line with no mark carries on the entry above it."""
    lines, marked = filter(None, map(str.strip, cell.split("\n"))), is_marked(cell)
    entries: list[list[str]] = []
    for line in lines:
        if marker := _MARKER.match(line):
            entries.append([line[marker.end() :]])
        elif marked:
            entries[-1].append(line)
        else:
            entries.append([line])
    return _cleaned("\n".join(entry) for entry in entries)


def _by_numbers(line: str) -> list[str]:
    """Only numbers that count up from 1, all in one style, are the list's."""
    marks: list[re.Match[str]] = []
    for mark in _INLINE_NUMBER.finditer(line):
        number, style = _counted(mark[0])
        if number == len(marks) + 1 and (style == _counted(marks[0][0])[1] if marks else mark.start() == 0):
            marks.append(mark)
    if len(marks) < 2:
        return []
    ends = [mark.start() for mark in marks[1:]] + [len(line)]
    return [line[mark.end() : end].strip().rstrip(",，") for mark, end in zip(marks, ends, strict=True)]


def _counted(mark: str) -> tuple[int, str]:
    core = mark.strip("(（)）.．、")
    number = int(core) if core.isdecimal() else max(_CIRCLED.find(core), _HAN_NUMBERS.find(core)) + 1
    return number, mark.replace(core, "#")


def _by_separators(line: str) -> list[str]:
    """A semicolon inside brackets or backticks, as in `for (;;)`, separates nothing."""
    separators = ";；" + (line[0] if line[0] in "•●▪◦‣■◆" else "")
    entries, start = [], 0
    for found in re.finditer(rf"\([^()]*\)|（[^（）]*）|\{{[^{{}}]*\}}|`[^`]*`|([{separators}])", line):
        if found[1]:
            entries.append(line[start : found.start()].strip())
            start = found.end()
    entries.append(line[start:].strip())
    return [entry[marker.end() :] if (marker := _MARKER.match(entry)) else entry for entry in entries]


def _entry(text: str, amount: str, number: float) -> str:
    return text if number == 1 and not _WORTH.search(text) else f"{text} ({amount} {number:g})"


def _points_cell(points: Sequence[dict[str, Any]], amount: str) -> str:
    """A numbered list, or JSON where that would not read back the same."""
    cell = "\n".join(f"{n}. {_entry(p['text'], amount, p[amount])}" for n, p in enumerate(points, 1))
    same = [{amount: 1} | point for point in points_of(cell, amount)] == list(points)
    return cell if same else json.dumps(list(points), ensure_ascii=False)


def tags_of(value: Any) -> Any:
    if isinstance(value := text_of(value), str):
        value = _literal_list(value) or ([] if value.strip() == "[]" else _TAG_SEPARATOR.split(value))
    return (
        [text_of(tag.strip() if isinstance(tag, str) else tag) for tag in value if not is_blank(tag)]
        if isinstance(value, list)
        else value
    )


def _tags_cell(tags: Sequence[str]) -> str:
    cell = ", ".join(tags)
    return cell if tags_of(cell) == list(tags) else json.dumps(list(tags), ensure_ascii=False)


def row_of(item: Item) -> dict[str, Any]:
    """An item with one cell for each field."""
    row = item.model_dump()
    return row | {
        "tags": _tags_cell(item.tags),
        "key_points": _points_cell(row["key_points"], "weight"),
        "pitfalls": _points_cell(row["pitfalls"], "penalty"),
    }
