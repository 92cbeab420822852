"""The outcome of a comparison. An answer is named by its index."""

from typing import Literal

from pydantic import Field

from app.judging.question import Frozen, Language

ComparisonFlag = Literal[
    "order_disagreement",
    "identical_answers",
    "no_answer",
    "cycle",
    "crowd_calls_failed",
    "few_crowd_judgments",
    "no_crowd_judgments",
]


class OrderVerdict(Frozen):
    """The verdict on a pair in one of its two orders."""

    a: int = Field(description="The answer that was shown first, which the reasoning calls A.")
    b: int = Field(description="The answer that was shown second, which the reasoning calls B.")
    winner: int | None = Field(description="Null for a tie.")
    reasoning: str
    votes: dict[str, int] | None = Field(None, description="Of the samples, for `A`, `B` and `tie`.")


class PairVerdict(Frozen):
    """Two answers against each other."""

    answers: tuple[int, int]
    winner: int | None = Field(description="Null for a tie, and where the two orders disagree.")
    orders: tuple[OrderVerdict, ...] = Field(description="Both orders; none where one answer is empty.")
    crowd_judgments: tuple[int, int] | None = Field(
        None, description="How many were background, on each of the two answers."
    )
    flags: tuple[ComparisonFlag, ...] = ()

    @property
    def loser(self) -> int | None:
        return None if self.winner is None else sum(self.answers) - self.winner


class Standing(Frozen):
    """How one answer fared. Answers that are the same count as one opponent."""

    wins: int
    ties: int
    losses: int
    same_as: int | None = Field(description="The earlier, identical answer that stood for it in `pairs`.")


class CrowdUse(Frozen):
    """How much of the crowd went into the verdicts."""

    source: Literal["generated", "supplied", "answers"]
    answers: int = Field(description="The crowd answers that each pair had.")
    judgments: int = Field(description="The crowd judgments that were made.")
    used: int = Field(description="Those that were background to a verdict.")
    rewritten: int = Field(description="Those used whose text had given the outcome away.")
    failed: int = Field(description="Crowd answers, judgments and rewrites that could not be had.")


class Result(Frozen):
    language: Language
    winner: int | None
    best: tuple[int, ...]
    ranking: tuple[tuple[int, ...], ...] | None
    standings: tuple[Standing, ...]
    pairs: tuple[PairVerdict, ...]
    crowd: CrowdUse | None
    reasoning: str
    flags: tuple[ComparisonFlag, ...]
