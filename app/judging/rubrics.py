"""Working out what a question's author left unsaid: its type, its count and its key points."""

from app.judging.judge import Judge
from app.judging.once import Once, digest
from app.judging.question import KeyPoint, Question, Route, Rubric
from app.judging.routing import likely_route, may_ask_for_a_number, mentioned_count, stated_route
from app.providers.trail import Trail


class Rubrics:
    def __init__(self, judge: Judge, once: Once) -> None:
        self._judge = judge
        self._once = once

    async def of(self, question: Question, trail: Trail) -> Rubric:
        """The rubric, made before any answer is seen, and once for each question and judge."""
        route = plain_route(question)
        if route and question.key_points:
            return _rubric(question, route, question.key_points)
        return await self._once.get(self._key(question), Rubric, lambda: self._make(question, route, trail))

    async def at_hand(self, question: Question) -> Rubric:
        """The rubric as far as it can be had with no model call. An empty answer needs no more."""
        if made := await self._once.peek(self._key(question), Rubric):
            return made
        whole = KeyPoint(text=question.reference or question.text)
        return _rubric(
            question,
            plain_route(question) or _as_given(question, likely_route(question.text)),
            question.key_points or (whole,),
        )

    def _key(self, question: Question) -> str:
        return digest("rubric", self._judge.fingerprint, question)

    async def _make(self, question: Question, route: Route | None, trail: Trail) -> Rubric:
        if route is None:
            route = _as_given(question, await self._judge.route(question, trail))
        points = question.key_points or tuple(
            KeyPoint(text=text) for text in await self._judge.derive_points(question, route, trail)
        )
        return _rubric(question, route, points)


def plain_route(question: Question) -> Route | None:
    """The route where the author or the wording leaves no doubt."""
    if question.type == "fact":
        return Route(type="fact")
    if question.type == "open" or question.required_count:
        count = question.required_count or mentioned_count(question.text)
        return (
            Route(type="open", required_count=count)
            if count or not may_ask_for_a_number(question.text)
            else None
        )
    return stated_route(question.text)


def _as_given(question: Question, inferred: Route) -> Route:
    kind = question.type or inferred.type
    return Route(type=kind, required_count=inferred.required_count if kind == "open" else None)


def _rubric(question: Question, route: Route, points: tuple[KeyPoint, ...]) -> Rubric:
    return Rubric(
        type=route.type,
        type_source="given" if question.type else "inferred",
        required_count=route.required_count,
        key_points=points,
        points_source="given" if question.key_points else "reference" if question.reference else "generated",
    )
