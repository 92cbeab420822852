"""Which answers an interview takes, and what is judged for each."""

from app.errors import ConflictError, InvalidError
from app.interviews.schemas import AnswerRequest
from app.interviews.sitting import Sitting, Slot, joined
from app.judging.pipeline import DEFAULT_POLICY, Submission
from app.judging.question import MAX_TEXT
from app.judgments.records import Entry


def already_given(slot: Slot, request: AnswerRequest) -> bool:
    """Whether this very answer has come before. Another in its place is refused."""
    if slot.first is None or (request.follow_up and not slot.replied):
        return False
    if request.follow_up:
        same = slot.reply == (request.answer if request.answer.strip() else "")
    else:
        same = slot.first.answer == request.answer
    if not same:
        raise ConflictError(
            "This has been answered, and an answer cannot be changed.", code="already_answered"
        )
    return True


def entry_for(sitting: Sitting, slot: Slot, request: AnswerRequest) -> Entry | None:
    """What to judge. Nothing, if a follow-up is passed over."""
    interview, banked = sitting.interview, slot.banked
    if interview.status != "open":
        raise ConflictError(
            "The interview is finished, and takes no more answers.", code="interview_finished"
        )
    answer, follow_up = request.answer, None
    if request.follow_up:
        if not (slot.follow_up and slot.first and slot.first.answer):
            raise ConflictError(f"Question {slot.position} has no follow-up to answer.", code="no_follow_up")
        if not answer.strip():
            return None
        answer, follow_up = joined(slot.first.answer, answer), slot.follow_up.question
        if len(answer) > MAX_TEXT:
            raise InvalidError(
                f"answer: With the first answer, it is over the limit of {MAX_TEXT} characters."
            )
    submission = Submission(
        question=banked.question,
        answer=answer,
        policy=interview.policy or DEFAULT_POLICY,
        language=interview.language,
        transcript=request.transcript or slot.spoken,
        follow_up=follow_up,
    )
    return Entry(
        submission,
        interview.candidate_id,
        str(interview.id),
        banked.metadata,
        question_id=banked.id,
        question_version=banked.version,
    )
