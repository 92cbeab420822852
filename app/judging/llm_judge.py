"""The judge that asks a language model."""

from collections.abc import Awaitable
from dataclasses import replace
from typing import Any

from app.judging import replies
from app.judging.judge import Advice, Findings, JudgeKind, Scope
from app.judging.language import question_language
from app.judging.llm import Llm, together
from app.judging.once import digest
from app.judging.question import Case, Question, Route
from app.providers.structured import Reply
from app.providers.trail import Trail

_STEPS = ("route", "key_points", "coverage", "correctness", "depth", "fast")
_TOKENS_A_VERDICT = 150


class LlmJudge:
    kind: JudgeKind = "llm"
    ready = True

    def __init__(self, llm: Llm) -> None:
        self.llm = llm
        self.model = llm.chat.spec.model
        self.fingerprint = digest(llm.chat.fingerprint, llm.prompts.fingerprint(*_STEPS))

    async def load(self) -> None:
        """Nothing runs in this process."""

    async def aclose(self) -> None:
        await self.llm.chat.aclose()

    async def route(self, question: Question, trail: Trail) -> Route:
        prompt = self.llm.prompt("route", question_language(question.text), question=question)
        reply = await self.llm.ask(prompt, replies.RouteReply, trail)
        return Route(type=reply.type, required_count=reply.required_count or None)

    async def derive_points(self, question: Question, route: Route, trail: Trail) -> list[str]:
        prompt = self.llm.prompt(
            "key_points", question_language(question.text), question=question, route=route
        )
        reply = await self.llm.ask(prompt, replies.PointsReply, trail)
        return list(dict.fromkeys(reply.key_points))

    async def examine(self, case: Case, scope: Scope, trail: Trail) -> Findings:
        """One call for each quality: a model that weighs several in one prompt is less consistent."""
        points, kind, pitfalls = len(case.rubric.key_points), case.rubric.type, len(case.question.pitfalls)

        def ask(step: str, shape: type[Reply], verdicts: int = 0) -> Awaitable[Any]:
            prompt = self.llm.prompt_on(step, case)
            return self.llm.ask(prompt, shape, trail, extra_tokens=_TOKENS_A_VERDICT * verdicts)

        if scope.one_call:
            reply = await ask("fast", replies.fast_reply(points, kind, pitfalls), points + pitfalls)
            return replace(
                _findings(case, reply), mistakes=replies.mistakes_in(reply, case.question.pitfalls)
            )
        calls = {"coverage": ask("coverage", replies.coverage_reply(points, kind), points)}
        if scope.correctness:
            calls["correctness"] = ask("correctness", replies.correctness_reply(pitfalls), pitfalls)
        if scope.depth:
            calls["depth"] = ask("depth", replies.DepthReply)
        return _findings(case, **dict(zip(calls, await together(*calls.values()), strict=True)))


def _findings(
    case: Case, coverage: Any, correctness: Any = None, depth: replies.DepthReply | None = None
) -> Findings:
    verdicts = zip(replies.in_order(coverage.points), case.rubric.key_points, strict=True)
    return Findings(
        points=tuple(verdict.finding(point.text) for verdict, point in verdicts),
        unlisted=tuple(item.finding() for item in coverage.other_items) if case.rubric.type == "open" else (),
        mistakes=replies.mistakes_in(correctness, case.question.pitfalls) if correctness else None,
        depth=depth.depth() if depth else None,
        advice=Advice(
            coverage.advice, correctness.advice if correctness else "", depth.advice if depth else ""
        ),
        remarks=correctness.reason if correctness else "",
    )
