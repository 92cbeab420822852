"""A question's fields, as every route that takes a question reads them."""

from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from app.judging.question import MAX_POINTS, KeyPoint, Pitfall, Question, QuestionType
from app.web.fields import RequestModel, Text, not_blank, storable

MAX_POINT_TEXT = 2000

PointText = Annotated[
    str, Field(min_length=1, max_length=MAX_POINT_TEXT), AfterValidator(storable), AfterValidator(not_blank)
]


class WeightedPoint(RequestModel):
    text: PointText
    weight: float = Field(1, ge=0.01, le=1000, strict=True)


class PenalisedPitfall(RequestModel):
    text: PointText
    penalty: float = Field(1, ge=0, le=1000, strict=True)


def _as_object(value: Any) -> Any:
    return {"text": value} if isinstance(value, str) else value


KeyPointField = Annotated[
    WeightedPoint, BeforeValidator(_as_object, json_schema_input_type=PointText | WeightedPoint)
]
PitfallField = Annotated[
    PenalisedPitfall, BeforeValidator(_as_object, json_schema_input_type=PointText | PenalisedPitfall)
]


class RubricFields(RequestModel):
    """All that can be said of a question besides its text."""

    reference_answer: Text | None = Field(None, description="One answer that earns full marks.")
    key_points: list[KeyPointField] | None = Field(
        None, max_length=MAX_POINTS, description="Derived from the reference, or the question, if left out."
    )
    type: QuestionType | None = Field(None, description="Inferred if left out.")
    required_count: int | None = Field(
        None, ge=1, le=MAX_POINTS, strict=True, description="How many items an open question asks for."
    )
    pitfalls: list[PitfallField] | None = Field(
        None,
        max_length=MAX_POINTS,
        description="Known misconceptions to look for, each with its own penalty.",
    )

    def question_with(self, text: str) -> Question:
        return Question(
            text=text,
            reference=(self.reference_answer or "").strip() or None,
            key_points=tuple(
                KeyPoint(text=point.text, weight=point.weight) for point in self.key_points or ()
            ),
            type=self.type,
            required_count=self.required_count,
            pitfalls=tuple(Pitfall(text=p.text, penalty=p.penalty) for p in self.pitfalls or ()),
        )
