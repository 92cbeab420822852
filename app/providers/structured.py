"""Schemas that every provider takes, and reading exactly one verdict out of a reply."""

import json
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from app.providers.failures import UnusableReplyError
from app.providers.wire import fault_of

_OBJECT_START = re.compile(r'\{\s*"')
_THOUGHT_OPENS = re.compile(r"\s*<(think|thinking|thought)>")
_BARE_START = re.compile(r"\s*(?:```\w*\s*)?(?:\{|$)")
_NOT_PORTABLE = {
    "title",
    "description",
    "default",
    "minimum",
    "maximum",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
}


class Reply(BaseModel):
    """The base of every reply. Fields are written in order, so a reason is declared before its verdict."""

    model_config = ConfigDict(strict=True, frozen=True, allow_inf_nan=False)


Shape = TypeVar("Shape", bound=Reply)


@lru_cache(maxsize=512)
def schema_of(shape: type[Reply]) -> dict[str, Any]:
    return _portable(shape.model_json_schema())


def _portable(node: dict[str, Any]) -> dict[str, Any]:
    schema = {keyword: value for keyword, value in node.items() if keyword not in _NOT_PORTABLE}
    for keyword in {"properties", "$defs"} & schema.keys():
        schema[keyword] = {name: _portable(child) for name, child in schema[keyword].items()}
    if "items" in schema:
        schema["items"] = _portable(schema["items"])
    if "properties" in schema:
        schema |= {"required": list(schema["properties"]), "additionalProperties": False}
    return schema


def without_thinking(text: str) -> str:
    """What the model said after it had thought. Some templates open the thought themselves."""
    if opened := _THOUGHT_OPENS.match(text):
        _, closed, text = text.partition(f"</{opened[1]}>")
        if not closed:
            raise UnusableReplyError("it never finished thinking")
    elif not _BARE_START.match(text):
        text = text.split("</think>", 1)[-1]
    if not text.strip():
        raise UnusableReplyError("it is empty")
    return text.strip()


def read(shape: type[Shape], text: str, untrusted: str = "") -> Shape:
    try:
        return shape.model_validate_json(json_in(text, untrusted))
    except ValidationError as error:
        raise UnusableReplyError(fault_of(error)) from None


def json_in(text: str, untrusted: str = "") -> str:
    """The one JSON object in a reply. One that prose merely quotes from `untrusted` is no verdict."""
    text = without_thinking(text)
    found: list[_Object] = []
    at = 0
    while start := _OBJECT_START.search(text, at):
        try:
            value, at = _DECODER.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            raise UnusableReplyError(f"its JSON is broken ({error})") from None
        found.append(_Object(text[start.start() : at], value))
    if not found:
        raise UnusableReplyError("it holds no JSON object")
    if any(other.value != found[0].value for other in found):
        raise UnusableReplyError("it holds conflicting JSON objects")
    if not _BARE_START.match(text) and "".join(found[0].source.split()) in "".join(untrusted.split()):
        raise UnusableReplyError("its only JSON is copied from the prompt")
    return found[-1].source


@dataclass(frozen=True)
class _Object:
    source: str
    value: Any


def _each_key_once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) < len(pairs):
        raise ValueError("a key appears twice")
    return value


_DECODER = json.JSONDecoder(object_pairs_hook=_each_key_once)
