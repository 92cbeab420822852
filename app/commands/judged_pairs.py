"""A file of pairs that people have judged."""

from pathlib import Path
from typing import Any, Literal

import typer
from pydantic import ConfigDict, field_validator

from app.commands.terminal import plain, validated
from app.comparing.contest import Contest
from app.comparing.evaluation.trials import JudgedPair
from app.comparisons.schemas import Criteria
from app.errors import InvalidError, RequestError
from app.files import reader
from app.files.limits import bytes_of
from app.files.names import Fields
from app.judging.question import Language
from app.questions import columns
from app.web.fields import FilledText, Name, Text
from app.web.questions import RubricFields

_ANSWERS = {"answer_a": ("response_a", "回答A"), "answer_b": ("response_b", "回答B")}
_FIELDS = Fields(
    aliases={
        **{name: columns.ALIASES[name] for name in ("question", "reference_answer", "key_points")},
        **_ANSWERS,
        "human_winner": ("winner", "胜者"),
        "criteria": ("评判标准",),
        "language": ("语言",),
        "subset": ("子集",),
        "id": ("编号",),
    },
    required=tuple(_ANSWERS),
    lists=("key_points",),
)


class _Pair(RubricFields):
    model_config = ConfigDict(extra="ignore", coerce_numbers_to_str=True)

    question: FilledText
    answer_a: Text | None
    answer_b: Text | None
    human_winner: Literal["a", "b", "tie"]
    criteria: Criteria | None = None
    language: Language | None = None
    subset: Name | None = None

    @field_validator("human_winner", "language", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return value.strip().lower() if isinstance(value, str) else value


def holds_pairs(file: Path) -> bool:
    """Whether it has a column for either answer of a pair. If it cannot be read at all, it does not."""
    try:
        reading = reader.read(bytes_of(file), file.name, Fields(_ANSWERS, _FIELDS.required))
    except RequestError:
        return False
    return any(row.values for row in reading.rows)


def read_pairs(file: Path, **terms: Any) -> list[JudgedPair]:
    """The whole file is checked before any pair is judged. `terms` are the contests' own."""
    reading, pairs = reader.read(bytes_of(file), file.name, _FIELDS), []
    for note in reading.notes:
        typer.echo(plain(note), err=True)
    for row in reading.rows:
        if row.fault:
            raise InvalidError(f"{row.place}: {row.fault}")
        pair = validated(_Pair, row.values | columns.request_fields(row), f"{row.place}: ")
        contest = Contest(
            question=pair.question_with(pair.question),
            answers=(pair.answer_a or "", pair.answer_b or ""),
            criteria=tuple(pair.criteria or ()),
            language=pair.language,
            **terms,
        )
        pairs.append(JudgedPair(contest, {"a": 0, "b": 1}.get(pair.human_winner), pair.subset))
    return pairs
