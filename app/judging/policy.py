"""A policy: a scoring method, with the choices made for it.

A method is a subclass, in a file of its own under `app/methods`. Its fields are the keys that users may set.
"""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar, NamedTuple

from pydantic import ConfigDict, Field

from app.judging.panel import Panel
from app.judging.phrases import say
from app.judging.question import Case, Frozen, Question, QuestionType, Rubric, Signal
from app.judging.verdict import Calculation, Verdict, percent_of
from app.providers.trail import Trail


class Scale(NamedTuple):
    low: float
    high: float | None
    """None where the question sets it."""

    def top(self, rubric: Rubric) -> float:
        return self.high or rubric.max_score


class Policy(Frozen, ABC):
    model_config = ConfigDict(allow_inf_nan=False)

    steps: ClassVar[tuple[str, ...]] = ()
    """The prompts that it uses besides the judge's own. They are part of the judge version."""
    needs_llm: ClassVar[bool] = True
    asks_every_model: ClassVar[bool] = False
    """It uses the configured models beyond its panel, so they are part of the judge version too."""
    unsuitable: ClassVar[dict[QuestionType, str]] = {}
    """The types of question that it cannot judge, each with the reason."""

    description: str = ""
    models: tuple[str, ...] = Field((), max_length=10)
    samples: int = Field(1, ge=1, le=20)
    temperature: float = Field(0.7, gt=0, le=2)
    """Of repeated samples. A single verdict is drawn at 0."""
    prompts: Path | None = None
    signals: tuple[Signal, ...] = ()
    embedding_weight: float = Field(0, ge=0, le=1)
    skip_off_topic: bool = False

    @property
    def needs_similarity(self) -> bool:
        return bool(self.embedding_weight or self.skip_off_topic)

    @property
    def verdicts(self) -> int:
        """How many times each answer is judged."""
        return self.samples * max(1, len(self.models))

    @property
    @abstractmethod
    def scale(self) -> Scale: ...

    @property
    @abstractmethod
    def calls(self) -> int:
        """The method's chat calls for one answer to a question that has been seen."""

    @abstractmethod
    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        """Have each of the panel judge, and merge what they say."""

    def objection(self, question: Question) -> str | None:
        """What the question lacks for this method, if anything."""
        return None

    def lowest(self, case: Case, reason: str) -> Verdict:
        """The verdict on an answer that no model needs to read."""
        low, top = self.scale.low, self.scale.top(case.rubric)
        return Verdict(
            score=low,
            min_score=low,
            max_score=top,
            percent=percent_of(low, top, low),
            dimensions=dict.fromkeys(("coverage", "correctness", "depth")),
            reasoning=reason,
            feedback=say(case.language, "no_answer_advice"),
            calculation=Calculation(formula="min_score"),
        )
