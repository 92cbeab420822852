"""What the commands share."""

import re
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from app.errors import InvalidError

Model = TypeVar("Model", bound=BaseModel)

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def console() -> Console:
    """A console on which users' text is never markup."""
    return Console(markup=False, highlight=False, emoji=False)


def plain(text: str | None) -> str:
    """Users' text, without the characters that steer a terminal."""
    return _CONTROL.sub("", text or "")


def progress() -> Progress:
    return Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=Console(stderr=True))


def validated(kind: type[Model], fields: Any, where: str = "") -> Model:
    try:
        return kind.model_validate(fields)
    except ValidationError as error:
        faults = (
            ": ".join(
                filter(None, (".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")))
            )
            for fault in error.errors()
        )
        raise InvalidError(where + "; ".join(faults)) from None
