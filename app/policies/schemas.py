from typing import Self, get_args

from pydantic import BaseModel, Field

from app.judging.offers import Offer
from app.judging.question import QuestionType, Signal
from app.judging.verdict import JudgeInfo


class PolicyScale(BaseModel):
    min: float
    max: float | None = Field(description="Null where the question sets it, by its weights or its count.")


class PolicyInfo(BaseModel):
    name: str
    description: str
    scale: PolicyScale
    calls_per_answer: int = Field(
        description="The fewest chat calls with a language model, once the question has been seen."
    )
    question_types: list[QuestionType]
    signals: list[Signal]
    available: bool = Field(description="Whether this installation can run it.")
    reason: str | None = Field(description="Why it is not available.")
    judge: JudgeInfo | None = Field(description="Who would judge. Null unless it is available.")

    @classmethod
    def of(cls, offer: Offer) -> Self:
        policy = offer.policy
        return cls(
            name=offer.name,
            description=policy.description,
            scale=PolicyScale(min=policy.scale.low, max=policy.scale.high),
            calls_per_answer=offer.calls,
            question_types=[kind for kind in get_args(QuestionType) if kind not in policy.unsuitable],
            signals=list(policy.signals),
            available=offer.obstacle is None,
            reason=offer.obstacle,
            judge=None if offer.obstacle else offer.identity,
        )
