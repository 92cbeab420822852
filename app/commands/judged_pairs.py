"""A file of pairs that people have judged."""

from pathlib import Path
from typing import Any, Literal

from pydantic import ConfigDict, field_validator

from app.commands.terminal import validated
from app.comparing.contest import Contest
from app.comparing.evaluation.trials import JudgedPair
from app.comparisons.schemas import Criteria
from app.errors import InvalidError, RequestError
from app.files import reader
from app.files.names import Fields
from app.files.rows import Row
from app.judging.question import Language
from app.web.fields import FilledText, Name, Text
from app.web.questions import RubricFields

_FIELDS = Fields(
    aliases={
        "question": ("prompt", "instruction", "题目", "问题"),
        "answer_a": ("response_a", "回答A"),
        "answer_b": ("response_b", "回答B"),
        "human_winner": ("winner", "胜者"),
        "reference_answer": ("reference", "参考答案"),
        "key_points": ("要点",),
        "criteria": ("评判标准",),
        "language": ("语言",),
        "subset": ("子集",),
    },
    required=("answer_a", "answer_b"),
)


class _Pair(RubricFields):
    model_config = ConfigDict(coerce_numbers_to_str=True)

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

    @field_validator("key_points", mode="before")
    @classmethod
    def _one_to_a_line(cls, value: Any) -> Any:
        return list(filter(str.strip, value.splitlines())) if isinstance(value, str) else value


def holds_pairs(file: Path) -> bool:
    """Whether it has a column for either answer of a pair. If it cannot be read at all, it does not."""
    try:
        return any(not row.values.keys().isdisjoint(_FIELDS.required) for row in _rows(file))
    except RequestError:
        return False


def read_pairs(file: Path, **terms: Any) -> list[JudgedPair]:
    """The whole file is checked before any pair is judged. `terms` are the contests' own."""
    pairs = []
    for row in _rows(file):
        if row.fault:
            raise InvalidError(f"{row.place}: {row.fault}")
        pair = validated(_Pair, row.values, f"{row.place}: ")
        contest = Contest(
            question=pair.question_with(pair.question),
            answers=(pair.answer_a or "", pair.answer_b or ""),
            criteria=tuple(pair.criteria or ()),
            language=pair.language,
            **terms,
        )
        pairs.append(JudgedPair(contest, {"a": 0, "b": 1}.get(pair.human_winner), pair.subset))
    return pairs


def _rows(file: Path) -> list[Row]:
    return reader.read(file.read_bytes(), file.name, _FIELDS).rows
