"""The judge that needs no provider: an entailment model, an embedding model and a few rules."""

import asyncio
from collections import OrderedDict
from functools import cached_property

from app.errors import JudgeError
from app.judging.judge import Findings, JudgeKind, Scope
from app.judging.question import Case, Question, Route
from app.judging.routing import likely_route
from app.local.audit import account, recorded
from app.local.claims import claims
from app.local.credit import CreditModel
from app.local.embedder import LocalEmbedder
from app.local.findings import Reading, conclude, gather
from app.local.fingerprint import fingerprint
from app.local.reading import Relations, plan
from app.local.sentences import size
from app.local.sheet import Sheet
from app.local.vectors import Pair, Relation
from app.local.worker import Model, Worker
from app.providers.trail import Trail

_SHEETS_KEPT = 32
_LARGEST_SHEET_KEPT = 3000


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
        self._sheets: OrderedDict[tuple[tuple[str, ...], int], Sheet] = OrderedDict()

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
            reading, relations = await self.read(case)
            call.reply = await asyncio.to_thread(account, reading, relations, self.credit)
            return await asyncio.to_thread(conclude, case, scope, reading, self.credit)

    async def read(self, case: Case) -> tuple[Reading, Relations]:
        """All that the two models and the rules have to say of an answer."""
        await self.load()
        sheet, (answer,) = await asyncio.gather(self._sheet(case), self.embedder.read([case.answer]))
        planned = await asyncio.to_thread(plan, sheet, answer)
        relations = dict(zip(planned.pairs, await self.entailer.run(planned.pairs), strict=True))
        return await asyncio.to_thread(gather, planned, relations), relations

    async def _sheet(self, case: Case) -> Sheet:
        question, points = case.question, tuple(point.text for point in case.rubric.key_points)
        pitfalls = tuple(pitfall.text for pitfall in question.pitfalls)
        texts = (question.text, question.reference or "\n".join(points), *points, *pitfalls)
        key = texts, len(points)
        sheet = self._sheets.pop(key, None)
        if sheet is None:
            asked, reference, *read = await self.embedder.read(texts)
            sheet = await asyncio.to_thread(
                Sheet.of, asked, reference, read[: len(points)], read[len(points) :]
            )
        if sum(map(len, texts)) <= _LARGEST_SHEET_KEPT:
            self._sheets[key] = sheet
            if len(self._sheets) > _SHEETS_KEPT:
                self._sheets.popitem(last=False)
        return sheet
