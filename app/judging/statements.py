"""Splitting a text into statements, and holding statements against a source."""

from typing import Literal

from pydantic import Field

from app.judging import replies
from app.judging.language import question_language
from app.judging.llm import Llm, together
from app.judging.once import digest
from app.judging.panel import Panel
from app.judging.question import Case, Language, Question
from app.providers.structured import Reply
from app.providers.trail import Trail

STEPS = ("statements", "support")

_MOST = 400
_A_CALL = 40  # Azure takes 100 properties in a schema.
_TOKENS_EACH = 150


class Statement(Reply):
    evidence: str
    statement: replies.Words


class Statements(Reply):
    statements: list[Statement] = Field(max_length=_MOST)


class Support(Reply):
    evidence: str
    reason: str
    verdict: Literal["supported", "contradicted", "absent"]


async def split(llm: Llm, question: Question, text: str, language: Language, trail: Trail) -> list[Statement]:
    prompt = llm.prompt("statements", language, question=question, text=text)
    # The reply holds the text twice over: as quotations, and as statements.
    return (await llm.ask(prompt, Statements, trail, extra_tokens=len(text.encode()))).statements


async def of_reference(case: Case, panel: Panel, trail: Trail) -> list[str]:
    """The reference's statements, split once for each question. With no reference, the key points."""
    question, llm = case.question, panel.llm
    if not (reference := question.reference):
        return [point.text for point in case.rubric.key_points]

    async def make() -> Statements:
        return Statements(
            statements=await split(llm, question, reference, question_language(question.text), trail)
        )

    key = digest(
        "statements", llm.chat.fingerprint, llm.prompts.fingerprint("statements"), question.text, reference
    )
    return [each.statement for each in (await panel.once.get(key, Statements, make)).statements]


async def support(llm: Llm, case: Case, statements: list[str], source: str, trail: Trail) -> list[Support]:
    """Exactly one verdict for each statement."""

    async def ask(some: list[str]) -> list[Support]:
        prompt = llm.prompt("support", case.language, question=case.question, statements=some, source=source)
        shape = replies.numbered("s", len(some), Support)
        return replies.in_order(await llm.ask(prompt, shape, trail, extra_tokens=_TOKENS_EACH * len(some)))

    parts = await together(*(ask(statements[at : at + _A_CALL]) for at in range(0, len(statements), _A_CALL)))
    return [verdict for part in parts for verdict in part]
