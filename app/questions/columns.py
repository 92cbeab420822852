"""A question's fields in a file: the names that they go by, and how a row becomes a request."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from app.files.names import Fields, plain
from app.files.rows import Row, printable
from app.questions.cells import number_of, points_of, tags_of, text_of
from app.questions.items import Item
from app.questions.schemas import QuestionRequest


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ALIASES = {
    "question": _names(
        "题目 问题 question_text q prompt stem interview_question 题干 面试题 试题 题目内容 问题内容 面试问题"
    ),
    "reference_answer": _names(
        "reference ref_answer model_answer standard_answer expected_answer correct_answer ideal_answer "
        "sample_answer ground_truth 参考答案 标准答案 正确答案 参考回答 示例答案"
    ),
    "key_points": _names(
        "key_point points point scoring_points grading_points 评分要点 得分点 要点 关键点 评分点 采分点 "
        "得分要点 答案要点 答题要点 考察要点"
    ),
    "pitfalls": _names("pitfall misconceptions common_mistakes 常见误区 误区 常见错误 易错点 扣分点"),
    "type": _names("question_type 类型 题型 题目类型 问题类型"),
    "required_count": _names("要求数量 列举数量 所需数量"),
    "topic": _names("category subject section 主题 分类 类别 知识点 模块 领域"),
    "difficulty": _names("level difficulty_level 难度 难度等级 难易度"),
    "tags": _names("tag labels 标签"),
}
"""All but `id` and `answer`, whose meanings depend on what the file is."""

LISTS = ("key_points", "pitfalls", "tags")

# A running number (`序号`, `No.`) is no id: it starts again in the next file, which would replace this one's rows.
BANK = Fields(
    ALIASES
    | {
        "id": _names("external_id question_id qid 编号 题号 题目编号 题目ID 问题编号"),
        "reference_answer": (*ALIASES["reference_answer"], "answer", "a", "答案", "回答"),
    },
    required=("question",),
    lists=LISTS,
)

_TYPES = {
    **dict.fromkeys(_names("fact factual 事实 事实题 事实型 事实类"), "fact"),
    **dict.fromkeys(_names("open openended 开放 开放题 开放型 开放式 开放类 开放性"), "open"),
}


def request_fields(row: Row) -> dict[str, Any]:
    """A row's filled values, with those of `ALIASES` as a request has them. Others are passed on as they are."""
    fields = {name: value for name, value in row.values.items() if value is not None}
    for name in fields.keys() & {"question", "reference_answer", "topic", "type"}:
        fields[name] = text_of(fields[name])
    for name, amount in (("key_points", "weight"), ("pitfalls", "penalty")):
        if name in fields:
            fields[name] = points_of(fields[name], amount)
    if "tags" in fields:
        fields["tags"] = tags_of(fields["tags"])
    if "required_count" in fields:
        fields["required_count"] = number_of(fields["required_count"])
    if row.group:
        fields.setdefault("topic", row.group)
    _sort_out_type(fields)
    return fields


def item_in(row: Row) -> Item:
    """The bank item in a row, or a `ValueError` that says what is wrong with it."""
    if row.fault:
        raise ValueError(row.fault)
    fields = request_fields(row)
    if isinstance(fields.get("id"), float):
        fields["id"] = str(number_of(fields["id"]))
    try:
        return QuestionRequest.model_validate(fields).item()
    except ValidationError as error:
        raise ValueError(cause_of(error)) from None


def _sort_out_type(fields: dict[str, Any]) -> None:
    """A `type` that is neither fact nor open is the topic, or a tag if the row has a topic."""
    if not isinstance(kind := fields.get("type"), str):
        return
    fields["type"] = _TYPES.get(plain(kind))
    if fields["type"] is None and fields.setdefault("topic", kind) != kind:
        tags = fields.get("tags", [])
        fields["tags"] = [*tags, kind] if isinstance(tags, list) else tags


def cause_of(error: ValidationError) -> str:
    """Why a row was refused, with one cause for each field."""
    causes: dict[object, str] = {}
    for fault in error.errors(include_url=False, include_input=False):
        causes.setdefault(fault["loc"][:1], _cause(fault))
    return printable("; ".join(causes.values()))


def _cause(fault: Mapping[str, Any]) -> str:
    # A union's branch has a place in `loc` too, which means nothing to a user.
    parts = (part + 1 if isinstance(part, int) else part for part in fault["loc"])
    where = " ".join(
        str(part)[:60] for part in parts if "[" not in str(part) and "constrained" not in str(part)
    )
    message = {"missing": "Is empty", "extra_forbidden": "Is not a known field"}.get(
        fault["type"], fault["msg"]
    )
    return ": ".join(filter(None, (where, message.removeprefix("Value error, "))))
