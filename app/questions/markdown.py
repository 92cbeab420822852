"""A bank as Markdown: a heading for each question, under headings for topics."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from app.errors import InvalidError, RequestError, TooLargeError
from app.files.limits import MAX_ROWS, too_many_rows
from app.files.names import Names
from app.files.rows import Reading, Row, shown
from app.questions import cells
from app.questions.columns import BANK, item_in
from app.questions.items import Item, tidy

_PARSER = MarkdownIt("commonmark").disable("reference")
_EXACT = "```answer-judge"
_FRONT_MATTER = re.compile(r"---\n(?:[\w-]+:.*\n|[ \t].*\n|- .*\n)+---\n")
# Meant as headings, though Markdown wants a plain space after the marks.
_UNSPACED = re.compile(r"^(#{1,6}(?=[\xa0\u3000])|#{2,6}(?=[\u3400-\u9fff]))", re.MULTILINE)
_NUMBERING = re.compile(
    r"(?:(?:Q|Question|问题|题目)\s*\d*\s*[:：]|(?:Q|Question\s*|问题\s*|题目\s*)\d+(?:[.、]|$)"
    r"|\d{1,5}(?:\.(?!\d)|[、)）])|[一二三四五六七八九十]{1,3}、)\s*"
)
_LABEL = re.compile(r"(?:[-*] )?\*{0,2}([^\W\d][\w ]{1,24}?)(?:\*\*[:：]|[:：]\*\*|[:：]|\*\*$)\s*(.*)")
_RULE = re.compile(r"-{3,}|\*{3,}|_{3,}")
_BLOCKS = {"reference_answer", "key_points", "pitfalls"}
_MOST_HEADINGS = MAX_ROWS * 12
_MOST_LINES = MAX_ROWS * 40


@dataclass(slots=True)
class _Heading:
    level: int
    title: str
    line: int
    """From 0, as are `body` and `end`."""
    body: int
    end: int = 0
    parts: list["_Heading"] = field(default_factory=list)
    """The sub-headings that name a field."""


class _Outline(list[Token]):
    """Takes the parser's tokens and keeps little, since all those of a large bank would fill a gigabyte."""

    def __init__(self) -> None:
        self.headings: list[_Heading] = []
        self.code: set[int] = set()
        self._before: list[Token] = []

    def append(self, token: Token) -> None:
        # The parser fills a token in after it has handed it over.
        if self._before and self._before[-1].type in {"fence", "html_block"}:
            self.code.update(range(*self._before[-1].map or (0,)))
        if token.type == "heading_close" and token.level == 0:
            opening, inline = self._before
            self.headings.append(_Heading(int(opening.tag[1]), inline.content, *(opening.map or (0, 0))[:2]))
            if len(self.headings) > _MOST_HEADINGS:
                raise too_many_rows()
        self._before = [*self._before[-1:], token]


def read(text: str, columns: Mapping[str, str]) -> Reading:
    reading = Reading()
    names = Names(BANK, columns, reading)
    reading.add(_Document(text, names, reading).rows())
    if not reading.rows:
        raise InvalidError(
            "The file has no questions. Give each a heading, as `## What is…?`.", code="empty_file"
        )
    names.check_mapping_was_used()
    return reading


class _Document:
    def __init__(self, text: str, names: Names, reading: Reading) -> None:
        self._names, self._reading = names, reading
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        if text.count("\n") > _MOST_LINES:
            raise TooLargeError(f"The file has more than the limit of {_MOST_LINES:,} lines.")
        if front := _FRONT_MATTER.match(text):
            text = "\n" * front[0].count("\n") + text[front.end() :]
        outline = _Outline()
        _PARSER.block.parse(_UNSPACED.sub(r"\1 ", text), _PARSER, {}, outline)
        outline.append(Token("end", "", 0))
        self._lines, self._code = text.split("\n"), outline.code
        self._headings = self._with_parts(outline.headings)

    def _with_parts(self, headings: list[_Heading]) -> list[_Heading]:
        owners: list[_Heading] = []
        path: list[_Heading] = []
        for heading, after in zip(headings, [*headings[1:], None], strict=False):
            heading.end = after.line if after else len(self._lines)
            above = [owner for owner in path if owner.level < heading.level]
            # A topic may be called "Types" or "类型" too, but then it has questions under it and no text.
            is_topic = after and after.level > heading.level and not self._has_text(heading)
            if (
                path
                and not self._exact(heading)
                and heading.level >= path[-1].level
                and not is_topic
                and self._names.field_of(heading.title)
            ):
                is_nested = above and heading.level == path[-1].level and _asks(above[-1])
                (above if is_nested else path)[-1].parts.append(heading)
            else:
                owners.append(heading)
                path = [*above, heading]
        return owners

    def _has_text(self, heading: _Heading) -> bool:
        return any(line.strip() for line in self._lines[heading.body : heading.end])

    def _question_level(self) -> int:
        """The level of the headings that have key points and the like, else of those that ask, else the deepest."""
        for levels in (
            [h.level for h in self._headings if h.parts or self._exact(h)],
            [h.level for h in self._headings if _asks(h)],
        ):
            if levels:
                return max(sorted(set(levels)), key=levels.count)
        return max((heading.level for heading in self._headings), default=0)

    def rows(self) -> Iterator[Row]:
        level, headings, at = self._question_level(), self._headings, 0
        topics: list[_Heading] = []
        while at < len(headings):
            heading, at = headings[at], at + 1
            topics = [topic for topic in topics if topic.level < heading.level]
            is_leaf = at == len(headings) or headings[at].level <= heading.level
            if heading.level < level and not (is_leaf and (heading.parts or _asks(heading))):
                topics.append(heading)
                yield from self._topic(heading, is_leaf)
                continue
            inner = []
            while at < len(headings) and headings[at].level > heading.level:
                inner.append(headings[at])
                at += 1
            yield self._question(heading, inner, (_title(topics[-1]) or None) if topics else None)

    def _topic(self, heading: _Heading, is_leaf: bool) -> Iterator[Row]:
        if heading.parts or (is_leaf and self._has_text(heading)):
            fault = f"{shown(heading.title)} is at the level of a topic, and reads like a question."
            yield Row(
                {}, heading.line + 1, fault=f"{fault} Give it the level of the other questions, or remove it."
            )
        elif self._has_text(heading):
            self._reading.note(f"The text under the topic {shown(heading.title)} was left out.")

    def _question(self, heading: _Heading, inner: list[_Heading], topic: str | None) -> Row:
        row = Row({"question": _title(heading) or None}, heading.line + 1, group=topic)
        if exact := self._exact(heading):
            row.values = exact
            return row
        found: dict[str, list[str]] = {}
        self._sort(heading.body, heading.end, found)
        for other in inner:
            self._sort(other.line, other.end, found)
            if other.parts:
                row.fault = (
                    f"{shown(other.title)} below it reads like a question too. Give both the same level."
                )
        for part in heading.parts:
            self._sort(part.body, part.end, found, self._names.field_of(part.title) or "")
        row.values |= {name: _value(name, lines) for name, lines in found.items()}
        return row

    def _sort(
        self, start: int, end: int, found: dict[str, list[str]], current: str = "reference_answer"
    ) -> None:
        """Text is the reference, until a label such as `Key points:`. Short fields are labelled above it."""
        begun = bool(found) or current != "reference_answer"
        for number in range(start, end):
            line = self._lines[number]
            is_entry = current in BANK.lists and line.startswith(("- ", "* "))
            label = None if is_entry or number in self._code else _LABEL.fullmatch(line.rstrip())
            name = label and self._names.field_of(label[1])
            if label and name in _BLOCKS and not (name == current and begun):
                current, line = name, label[2]
            elif label and name and name not in _BLOCKS and (not begun or "**" in line[:4]):
                found[name] = [label[2]]
                continue
            begun = begun or bool(line.strip())
            found.setdefault(current, []).append(line)

    def _exact(self, heading: _Heading) -> dict[str, Any] | None:
        lines = [line for line in self._lines[heading.body : heading.end] if line.strip()]
        if len(lines) == 3 and lines[0] == _EXACT:
            with suppress(ValueError, TypeError, RecursionError):
                return dict(json.loads(lines[1]))
        return None


def _asks(heading: _Heading) -> bool:
    return heading.title.rstrip("* ").endswith(("?", "？"))


def _title(heading: _Heading) -> str:
    title = heading.title.strip()
    if title.startswith("**") and title.endswith("**") and title.count("**") == 2:
        title = title[2:-2]
    return title[numbering.end() :] if (numbering := _NUMBERING.match(title)) else title


def _value(name: str, lines: list[str]) -> Any:
    while lines and (not lines[-1].strip() or _RULE.fullmatch(lines[-1].strip())):
        lines.pop()
    text = tidy("\n".join(lines))
    if name in BANK.lists and cells.is_marked(text):
        # A list of one entry is that entry, semicolons and all.
        return cells.by_lines(text)
    return text or None


def section(item: Item, before: Item | None) -> str:
    """An item's text in a file. One that Markdown would not give back the same is written as JSON."""
    topic = f"# {item.topic or ''}".rstrip() + "\n\n"
    text = _plainly(item)
    if not _reads_back(topic + text, item):
        data = item.model_dump_json(exclude_defaults=True)
        text = f"## {' '.join(item.question.split())[:80]}\n\n{_EXACT}\n{data}\n```\n\n"
    return text if item.topic == (before and before.topic) else topic + text


def _plainly(item: Item) -> str:
    short = cells.row_of(item)
    labels = ("id", "difficulty", "tags", "type", "required_count")
    blocks = (
        f"## {item.question.splitlines()[0]}",
        "\n".join(f"- {name}: {short[name]}" for name in labels if short[name]),
        item.reference_answer,
        "\n" in item.question and f"### Question\n\n{item.question}",
        item.key_points and f"### Key points\n\n{short['key_points']}",
        item.pitfalls and f"### Pitfalls\n\n{short['pitfalls']}",
    )
    return "".join(f"{block}\n\n" for block in blocks if block)


def _reads_back(text: str, item: Item) -> bool:
    """With a question after it, which an unclosed code block would swallow."""
    try:
        row, _ = read(f"{text}## Next\n", {}).rows
        return item_in(row) == item
    except (RequestError, ValueError):
        return False
