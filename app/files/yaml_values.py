"""YAML as JSON's values.

Built from the parser's events, because a loader keeps a node for every value, expands aliases without limit,
and reads the answer `no` as false and the id `010` as 8.
"""

import re
from collections.abc import Iterator
from typing import Any

import yaml

from app.files.limits import MAX_DEPTH, VALUE_OVERHEAD, Unpacked, too_deep, unreadable
from app.files.rows import shown

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "Null": None, "NULL": None, "true": True, "false": False}
_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,14})(\.[0-9]{0,5}[1-9])?")


def documents(text: str) -> list[Any]:
    events = yaml.parse(text, _LOADER)
    builder = _Builder(events)
    try:
        return [builder.value(next(events)) for event in events if isinstance(event, yaml.DocumentStartEvent)]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise unreadable(f"The file is not valid YAML: {error.problem} (line {line}).") from None
    except yaml.YAMLError:
        raise unreadable("The file is not valid YAML: it holds a control character.") from None


class _Builder:
    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._unpacked = Unpacked()

    def value(self, event: Any, depth: int = 0) -> Any:
        if depth > MAX_DEPTH:
            raise too_deep()
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        before = self._unpacked.size
        self._unpacked.add(VALUE_OVERHEAD + len(getattr(event, "value", "")))
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.value(child, depth + 1) for child in self._children()]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._unpacked.size - before)
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _fault(event, f"the alias {shown(event.anchor)} has no finished anchor above it")
        value, size = self._anchors[event.anchor]
        self._unpacked.add(size)
        return value

    def _mapping(self, depth: int) -> dict[str, Any]:
        own: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for key in self._children():
            if not isinstance(key, yaml.ScalarEvent):
                raise _fault(key, "a key is not plain text")
            if key.value in own:
                raise _fault(key, f"the key {shown(key.value)} is given twice")
            value = self.value(next(self._events), depth)
            if key.value != "<<":
                own[key.value] = value
                continue
            for base in value if isinstance(value, list) else [value]:
                if not isinstance(base, dict):
                    raise _fault(key, "`<<` merges something that is not a mapping")
                merged = base | merged
        return merged | own if merged else own


def _scalar(event: Any) -> Any:
    """Text, unless it is a value that turns back into just that text."""
    text = event.value
    if not event.implicit[0]:
        return text
    if number := _NUMBER.fullmatch(text):
        value = float(text) if number[1] else int(text)
        return value if str(value) == text else text
    return _WORDS.get(text, text)


def _fault(event: Any, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=event.start_mark)
