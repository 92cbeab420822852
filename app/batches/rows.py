"""From a request's items, or a file's rows, to answers that can be accepted."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from app.batches.schemas import BatchOptions
from app.errors import InvalidError, RequestError
from app.files import reader
from app.files.names import Fields, mapping_of
from app.files.rows import Row
from app.judgments.schemas import JudgmentRequest
from app.questions.cells import number_of, text_of
from app.questions.columns import ALIASES, LISTS, cause_of, request_fields

_ANSWERS = Fields(
    {
        "answer": "回答 response candidate_answer student_answer user_answer 答案 作答 "
        "候选人回答 候选人答案 考生答案 学生答案 考生回答".split(),
        **ALIASES,
        "question_id": "qid 题号 题目编号 题目ID 问题编号".split(),
        "id": "answer_id 编号".split(),
        "candidate_id": "candidate student_id 候选人 候选人编号 候选人ID 考生 考号 学号".split(),
        "interview_id": "interview 面试编号 面试ID".split(),
        "language": "lang 语言".split(),
        "contexts": ["context"],
        **{name: [] for name in ("policy", "signals", "transcript", "metadata")},
    },
    required=("answer",),
    lists=(*LISTS, "contexts"),
)


@dataclass(frozen=True)
class Given:
    """One row: a request, or why it is none."""

    row: int
    sheet: str | None
    request: JudgmentRequest | RequestError


@dataclass(frozen=True)
class Input:
    rows: list[Given]
    notes: list[str] = field(default_factory=list)


def of_items(items: list[dict[str, Any]], policy: str | None) -> Input:
    return Input([Given(number, None, _request(item, policy)) for number, item in enumerate(items, 1)])


def of_file(data: bytes, name: str, options: BatchOptions) -> Input:
    """It takes a while, so call it in a thread."""
    reading = reader.read(data, name, _ANSWERS, encoding=options.encoding, columns=mapping_of(options.column))
    rows = [
        Given(
            row.row,
            row.sheet,
            InvalidError(row.fault) if row.fault else _request(_fields(row), options.policy),
        )
        for row in reading.rows
    ]
    return Input(rows, reading.notes)


def _request(fields: dict[str, Any], policy: str | None) -> JudgmentRequest | RequestError:
    try:
        return JudgmentRequest.model_validate(fields | {"policy": fields.get("policy") or policy})
    except ValidationError as error:
        return InvalidError(cause_of(error))


def _fields(row: Row) -> dict[str, Any]:
    fields = request_fields(row)
    if "answer" in row.values:
        # A blank cell is a candidate who said nothing. A record with no such field is a mistake.
        fields["answer"] = text_of(fields.get("answer", ""))
    for name in fields.keys() & {"id", "question_id", "candidate_id", "interview_id"}:
        value = fields[name]
        fields[name] = text_of(number_of(value) if isinstance(value, float) else value)
    for name in fields.keys() & {"contexts", "signals", "metadata"}:
        fields[name] = _structured(name, fields[name])
    if isinstance(fields.get("language"), str):
        fields["language"] = fields["language"].strip().lower()
    if "question" in fields and "question_id" in fields and isinstance(fields.get("metadata", {}), dict):
        # Beside the question itself, an id is the user's own label for it.
        fields["metadata"] = {"question_id": fields.pop("question_id")} | fields.get("metadata", {})
    return fields


def _structured(name: str, cell: Any) -> Any:
    """A cell can hold a list or an object as JSON."""
    if not isinstance(cell, str):
        return cell
    with suppress(ValueError, RecursionError):
        if isinstance(value := json.loads(cell), list | dict):
            return value
    return cell if name == "metadata" else [cell]
