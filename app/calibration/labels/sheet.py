"""A row of a spreadsheet of labels, as people fill it in."""

import re
import unicodedata
from typing import Any
from uuid import UUID

from app.calibration.labels.schemas import LabelRequest
from app.files.names import Fields
from app.files.rows import shown
from app.questions.cells import number_of, text_of

# `human_score` wins over a plain `score`, which in an export of judgments is the judge's.
FIELDS = Fields(
    aliases={
        "judgment_id": ("judgment", "judgement_id", "id", "评分编号", "评判编号", "编号"),
        "rater": ("reviewer", "grader", "annotator", "评分人", "评审人", "标注人"),
        "human_percent": ("人工百分比", "人工百分制"),
        "human_score": ("人工评分", "人工分数", "人工得分"),
        "percent": ("percentage", "百分比", "百分制"),
        "score": ("mark", "分数", "得分", "评分"),
        "point_hits": ("hits", "要点命中", "命中"),
        "note": ("notes", "comment", "备注", "评语"),
        "override": ("改判", "覆盖"),
        "picked": ("抽样方式",),
    },
    required=("judgment_id",),
)

_TRUTHS: dict[str, bool | None] = {
    **dict.fromkeys(("1", "true", "yes", "y", "是", "对", "✓", "√"), True),
    **dict.fromkeys(("0", "false", "no", "n", "否", "错", "✗", "×"), False),
    **dict.fromkeys(("-", "?", "null", "none", ""), None),
}
_PICKED = {"随机": "random", "存疑": "doubtful"}


def request_of(values: dict[str, Any], rater: str | None) -> tuple[UUID, LabelRequest] | None:
    """None for a row that nobody has scored yet. A fault raises `ValueError`."""
    prefix = "human_" if "human_percent" in values or "human_score" in values else ""
    scores = {
        name: _plain(value)
        for name in ("percent", "score")
        if (value := values.get(prefix + name)) is not None
    }
    if not scores:
        return None
    if scores.get("score", "").endswith("%") and "percent" not in scores:
        scores = {"percent": scores["score"]}
    picked = _plain(values.get("picked") or "random")
    fields = {
        **{name: number_of(text.removesuffix("%").replace(",", ".")) for name, text in scores.items()},
        "rater": text_of(values.get("rater")) or rater,
        "point_hits": _marks(values.get("point_hits")),
        "note": text_of(values.get("note")),
        "override": bool(_truth(values.get("override"), "override")),
        "picked": _PICKED.get(picked, picked),
    }
    if fields["rater"] is None:
        raise ValueError("It names no rater. Add a `rater` column, or give one rater for the whole file.")
    try:
        judgment_id = UUID(_plain(values.get("judgment_id")))
    except ValueError:
        raise ValueError("Its `judgment_id` is not the id of a judgment.") from None
    return judgment_id, LabelRequest.model_validate(fields)


def _plain(value: Any) -> str:
    return unicodedata.normalize("NFKC", str(value)).strip().lower()


def _truth(value: Any, field: str) -> bool | None:
    if _plain(value) not in _TRUTHS:
        raise ValueError(f"{field}: {shown(value)} is neither yes nor no.")
    return _TRUTHS[_plain(value)]


def _marks(value: Any) -> list[bool | None] | None:
    if value is None:
        return None
    marks = value if isinstance(value, list) else re.split(r"\s*[,;、|]\s*|\s+", _plain(value).strip("[] "))
    return [_truth(mark, "point_hits") for mark in marks]
