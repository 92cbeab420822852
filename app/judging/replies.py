"""What the LLM judge is asked to send back. The model picks a word, and code maps it to a number."""

from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints, create_model

from app.judging.judge import Depth, Finding, Mistake
from app.judging.question import MAX_POINTS, Pitfall, QuestionType
from app.providers.structured import Reply

Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]

_CREDIT = {"full": 1.0, "most": 0.75, "half": 0.5, "little": 0.25, "none": 0.0, "disputed": 1.0}
_DEPTH = {"none": 0.0, "some": 0.3333, "clear": 0.6667, "expert": 1.0}


@lru_cache(maxsize=512)
def numbered(prefix: str, count: int, item: type[Reply]) -> type[Reply]:
    """An object with the keys p1, p2 and so on: unlike in a list, none can be left out or come twice."""
    fields: dict[str, Any] = {f"{prefix}{number}": (item, ...) for number in range(1, count + 1)}
    return create_model(f"{item.__name__}s", __config__={**Reply.model_config, "extra": "forbid"}, **fields)


def in_order(verdicts: Reply) -> list[Any]:
    """The values of a `numbered` object."""
    return [value for _, value in verdicts]


class RouteReply(Reply):
    reason: str
    type: QuestionType
    required_count: int = Field(ge=0, le=MAX_POINTS)


class PointsReply(Reply):
    key_points: list[Words] = Field(min_length=1, max_length=MAX_POINTS)


class Point(Reply):
    evidence: str
    reason: str
    credit: Literal["full", "most", "half", "little", "none", "disputed"]

    def finding(self, point: str) -> Finding:
        return Finding(point, _CREDIT[self.credit], self.evidence, self.reason, self.credit == "disputed")


class Item(Reply):
    item: Words
    evidence: str
    reason: str
    credit: Literal["full", "half", "none"]

    def finding(self) -> Finding:
        return Finding(self.item, _CREDIT[self.credit], self.evidence, self.reason)


class Error(Reply):
    evidence: str
    reason: str
    verdict: Literal["wrong", "disputed", "acceptable"]


class Misconception(Reply):
    evidence: str
    reason: str
    stated: bool


def mistakes_in(reply: Any, pitfalls: tuple[Pitfall, ...]) -> tuple[Mistake, ...]:
    """The mistakes in a reply that has the fields of `_error_fields`."""
    named = zip(in_order(reply.misconceptions), pitfalls, strict=True) if pitfalls else ()
    return (
        *(Mistake(each.evidence, each.reason, pitfall=pitfall) for each, pitfall in named if each.stated),
        *(
            Mistake(error.evidence, error.reason, error.verdict == "disputed")
            for error in reply.errors
            if error.verdict != "acceptable"
        ),
    )


def _point_fields(points: int, question_type: QuestionType) -> dict[str, Any]:
    fields: dict[str, Any] = {"points": (numbered("p", points, Point), ...)}
    return fields | ({"other_items": (list[Item], ...)} if question_type == "open" else {})


def _error_fields(pitfalls: int) -> dict[str, Any]:
    fields: dict[str, Any] = (
        {"misconceptions": (numbered("m", pitfalls, Misconception), ...)} if pitfalls else {}
    )
    return fields | {"errors": (list[Error], ...)}


@lru_cache(maxsize=512)
def coverage_reply(points: int, question_type: QuestionType) -> type[Reply]:
    return create_model(
        "CoverageReply", __base__=Reply, **_point_fields(points, question_type), advice=(str, ...)
    )


@lru_cache(maxsize=512)
def correctness_reply(pitfalls: int) -> type[Reply]:
    return create_model(
        "CorrectnessReply", __base__=Reply, reason=(str, ...), **_error_fields(pitfalls), advice=(str, ...)
    )


@lru_cache(maxsize=512)
def fast_reply(points: int, question_type: QuestionType, pitfalls: int) -> type[Reply]:
    fields = _point_fields(points, question_type) | _error_fields(pitfalls)
    return create_model("FastReply", __base__=Reply, **fields, advice=(str, ...))


@lru_cache(maxsize=512)
def mark_reply(low: int, high: int) -> type[Reply]:
    """One whole number on a scale, after its evidence and reason."""
    scale = Field(ge=low, le=high, json_schema_extra={"enum": list(range(low, high + 1))})
    return create_model(
        "MarkReply",
        __base__=Reply,
        evidence=(str, ...),
        reason=(str, ...),
        score=(int, scale),
        advice=(str, ...),
    )


class DepthReply(Reply):
    evidence: str
    reason: str
    level: Literal["none", "some", "clear", "expert"]
    advice: str

    def depth(self) -> Depth:
        return Depth(_DEPTH[self.level], self.evidence, self.reason)
