"""An interview as it stands, and what of it a candidate may be told."""

from dataclasses import dataclass

from app.errors import ConflictError, NotFoundError
from app.interviews.schemas import AnswerReceipt, AnswerResult, FollowUp, Interview, Turn
from app.judgments.schemas import Judgment
from app.questions.lookup import Banked

_BETWEEN = "\n\n"


def joined(first: str, second: str) -> str:
    """An answer and its follow-up's answer, as they are judged together."""
    return first + _BETWEEN + second


def result_of(judgment: Judgment) -> AnswerResult | None:
    completed = judgment.status == "completed"
    return AnswerResult.model_validate(judgment, from_attributes=True) if completed else None


@dataclass
class Slot:
    """One question, and what has happened to it."""

    position: int
    banked: Banked
    first: Judgment | None = None
    spoken: bool = False
    """The first answer is a transcript."""
    decided: bool = False
    """It is known whether there is a follow-up."""
    follow_up: FollowUp | None = None
    replied: bool = False
    second: Judgment | None = None

    @property
    def judgment(self) -> Judgment | None:
        """The one that counts."""
        return self.second or self.first

    @property
    def reply(self) -> str | None:
        """The answer to the follow-up."""
        if self.first and self.first.answer and self.second and self.second.answer:
            return self.second.answer.removeprefix(joined(self.first.answer, ""))
        return "" if self.replied else None

    def label(self, name: str) -> str | None:
        value = self.banked.metadata.get(name)
        return None if value is None else str(value)


@dataclass(frozen=True)
class Sitting:
    interview: Interview
    slots: list[Slot]

    def slot(self, position: int) -> Slot:
        if position > len(self.slots):
            raise NotFoundError(f"There is no question {position}: the interview has {len(self.slots)}.")
        return self.slots[position - 1]

    def unerased(self) -> "Sitting":
        if self.interview.status == "erased":
            raise ConflictError("The interview has been erased.", code="erased")
        return self

    def undecided(self, slot: Slot) -> bool:
        """Whether the question may yet get a follow-up. An empty answer gets none."""
        answered = bool(slot.first and (slot.first.answer or "").strip())
        return self.interview.status == "open" and self.interview.follow_ups and answered and not slot.decided

    def awaits_reply(self, slot: Slot) -> bool:
        return self.interview.status == "open" and slot.follow_up is not None and not slot.replied

    def turn(self) -> Turn:
        for slot in self.slots if self.interview.status == "open" else ():
            if slot.first is None or self.undecided(slot) or self.awaits_reply(slot):
                return Turn(
                    state="question" if slot.first is None else "follow_up" if slot.decided else "waiting",
                    question_count=len(self.slots),
                    position=slot.position,
                    question=slot.banked.question.text,
                    topic=slot.label("topic"),
                    follow_up=slot.follow_up.question if slot.follow_up else None,
                )
        return Turn(state="done", question_count=len(self.slots))

    def receipt(self, position: int) -> AnswerReceipt:
        slot = self.slot(position)
        if slot.judgment is None:
            raise NotFoundError(f"Question {position} has not been answered.")
        if self.interview.mode == "assessment":
            return AnswerReceipt(position=position, status="received")
        # The result names the missed points, so it is held back for as long as it could answer a follow-up.
        if self.undecided(slot) or self.awaits_reply(slot):
            return AnswerReceipt(position=position, status="follow_up" if slot.decided else "pending")
        return AnswerReceipt(position=position, status=slot.judgment.status, result=result_of(slot.judgment))
