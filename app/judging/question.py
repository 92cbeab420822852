"""What is asked, and the rubric that answers to it are held against."""

from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel, ConfigDict

Language = Literal["en", "zh"]
QuestionType = Literal["fact", "open"]
TypeSource = Literal["given", "inferred"]
PointsSource = Literal["given", "reference", "generated"]
Signal = Literal["faithfulness", "answer_relevancy", "context_recall"]

MAX_TEXT = 20_000
MAX_POINTS = 50


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class KeyPoint(Frozen):
    """One thing that a full answer says."""

    text: str
    weight: float = 1.0


class Pitfall(Frozen):
    """A known misconception, and the points that stating it takes off."""

    text: str
    penalty: float = 1.0


class Question(Frozen):
    """A question as its author gave it. Whatever is missing is worked out into a `Rubric`."""

    text: str
    reference: str | None = None
    key_points: tuple[KeyPoint, ...] = ()
    type: QuestionType | None = None
    required_count: int | None = None
    pitfalls: tuple[Pitfall, ...] = ()


class Route(Frozen):
    """The branch that a question takes, and how many items it asks for if it is open and says so."""

    type: QuestionType
    required_count: int | None = None


class Rubric(Frozen):
    """A question with nothing left to infer."""

    type: QuestionType
    type_source: TypeSource
    required_count: int | None
    key_points: tuple[KeyPoint, ...]
    points_source: PointsSource

    @property
    def max_score(self) -> float:
        return float(self.required_count or sum(point.weight for point in self.key_points))


@dataclass(frozen=True)
class Case:
    """Everything that a judge sees of one answer."""

    question: Question
    rubric: Rubric
    answer: str
    language: Language
    """The language that reasons and feedback are written in."""
    contexts: tuple[str, ...] = ()
    transcript: bool = False
    """The answer was spoken, and written down by speech recognition."""
    follow_up: str | None = None
    """A further question that was asked. Its answer is the end of `answer`."""
    background: tuple[str, ...] = ()
    """Critiques of the answer that the judge may learn from. They are never evidence."""

    @property
    def exemplar(self) -> str:
        """The reference, or with none the key points."""
        return self.question.reference or "\n".join(point.text for point in self.rubric.key_points)
