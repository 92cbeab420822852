"""The judge that needs no provider: an entailment model, an embedding model and a few rules."""

import asyncio
import json
from collections import OrderedDict
from collections.abc import Sequence
from functools import cached_property

from app.errors import JudgeError
from app.judging.judge import Findings, JudgeKind, Scope
from app.judging.question import Case, Question, Route
from app.judging.routing import likely_route
from app.local.audit import recorded
from app.local.claims import claims
from app.local.credit import CreditModel
from app.local.embedder import LocalEmbedder
from app.local.findings import Evidence, conclude, gather
from app.local.fingerprint import fingerprint
from app.local.reading import Plan, Relations, Sheet, plan
from app.local.sentences import size
from app.local.vectors import Pair, Relation
from app.local.worker import Model, Worker
from app.providers.trail import Trail

_SHEETS_KEPT = 64
_LARGEST_SHEET_KEPT = 2000


def _entailer(name: str) -> Model[Pair, Relation]:
    from app.local.entailer import Entailer

    return Entailer(name)


class LocalJudge:
    """Each model is a name on the Hugging Face hub, or a folder."""

    kind: JudgeKind = "local"

    def __init__(self, entailment_model: str, embedding_model: str) -> None:
        self.model = f"{entailment_model} + {embedding_model}"
        self.embedder = LocalEmbedder(embedding_model)
        self.entailer = Worker(entailment_model, _entailer, lambda pair: size(pair[0]) + size(pair[1]) + 3)
        self.credit = CreditModel.shipped()
        self._sheets: OrderedDict[tuple[str, ...], Sheet] = OrderedDict()

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.entailer.name, self.embedder.model)

    @property
    def ready(self) -> bool:
        return self.embedder.ready and self.entailer.ready

    async def load(self) -> None:
        await self.entailer.load()
        await self.embedder.load()

    async def aclose(self) -> None:
        self.entailer.close()
        await self.embedder.aclose()

    async def route(self, question: Question, trail: Trail) -> Route:
        return likely_route(question.text)

    async def derive_points(self, question: Question, route: Route, trail: Trail) -> list[str]:
        if not question.reference:
            message = "The local judge cannot write key points. Give `reference_answer` or `key_points`."
            raise JudgeError("reference_required", message, retryable=False)
        return await asyncio.to_thread(claims, question.reference, question.text)

    async def examine(self, case: Case, scope: Scope, trail: Trail) -> Findings:
        inputs = [("question", case.question.text), ("answer", case.answer)]
        with recorded(trail, "local", self.model, inputs) as call:
            planned, relations, gathered = await self.read(case)
            findings, chances = await asyncio.to_thread(
                conclude, case, scope, planned.answer, gathered, self.credit
            )
            call.reply = await asyncio.to_thread(_account, planned, relations, gathered, chances)
        return findings

    async def read(self, case: Case) -> tuple[Plan, Relations, list[Evidence]]:
        """All that the two models have to say of an answer."""
        await self.load()
        sheet = await self._sheet(case)
        (answer,) = await self.embedder.read([case.answer])
        planned = await asyncio.to_thread(plan, sheet, answer)
        relations = dict(zip(planned.pairs, await self.entailer.run(planned.pairs), strict=True))
        return planned, relations, await asyncio.to_thread(gather, case, planned, relations)

    async def _sheet(self, case: Case) -> Sheet:
        points = [point.text for point in case.rubric.key_points]
        texts = (case.question.text, case.question.reference or "\n".join(points), *points)
        sheet = self._sheets.pop(texts, None)
        if sheet is None:
            question, reference, *read = await self.embedder.read(texts)
            sheet = Sheet(question, reference, tuple(read))
        if sum(map(len, texts)) <= _LARGEST_SHEET_KEPT:
            self._sheets[texts] = sheet
            if len(self._sheets) > _SHEETS_KEPT:
                self._sheets.popitem(last=False)
        return sheet


def _account(
    planned: Plan, relations: Relations, gathered: Sequence[Evidence], chances: Sequence[float]
) -> str:
    """The audit's record: what the entailment model read and said, and the figures behind each point."""
    pairs = [
        {"premise": premise, "hypothesis": hypothesis} | relation._asdict()
        for (premise, hypothesis), relation in relations.items()
    ]
    points = [
        {"point": point.match.point.whole, "chance": chance, "rule": point.rule, "figures": point.figures}
        for point, chance in zip(gathered, chances, strict=True)
    ]
    return json.dumps({"points": points, "pairs": pairs}, ensure_ascii=False)
