"""Field types for what users send."""

import math
import re
from datetime import UTC, datetime
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from app.judging.question import MAX_TEXT

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_METADATA_DEPTH = 16


class RequestModel(BaseModel):
    """A misspelt field is refused: ignoring it would judge by something other than was meant."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def storable(text: str) -> str:
    if found := _UNSTORABLE.search(text):
        what = "a NUL character" if found[0] == "\x00" else "a lone surrogate"
        raise ValueError(f"Holds {what} at position {found.start()}")
    return text


def not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("Must not be blank")
    return text


def _plain_json(value: Any, depth: int = 0) -> Any:
    if depth > _METADATA_DEPTH:
        raise ValueError(f"Is nested more than {_METADATA_DEPTH} levels deep")
    if isinstance(value, str):
        storable(value)
    elif isinstance(value, float) and not math.isfinite(value):
        raise ValueError("Holds NaN or an infinity, which JSON does not have")
    elif isinstance(value, dict | list):
        for child in [*value, *value.values()] if isinstance(value, dict) else value:
            _plain_json(child, depth + 1)
    return value


def _in_utc(moment: datetime) -> datetime:
    try:
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except OverflowError:
        raise ValueError("Is out of range") from None


Text = Annotated[str, Field(max_length=MAX_TEXT), AfterValidator(storable)]
FilledText = Annotated[
    str, Field(min_length=1, max_length=MAX_TEXT), AfterValidator(storable), AfterValidator(not_blank)
]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(storable)]
Metadata = Annotated[dict[str, Any], AfterValidator(_plain_json)]
Utc = Annotated[datetime, AfterValidator(_in_utc)]
