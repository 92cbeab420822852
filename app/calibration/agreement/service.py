import asyncio
from collections.abc import Sequence

from app.calibrating.answers import question_key
from app.calibrating.report import too_early
from app.calibration.agreement.schemas import AgreementQuery, AgreementReport, Disagreement
from app.calibration.labelled import Labelled, distinct, labelled, under
from app.calibration.statistics import Statistics
from app.runtime import Runtime

_WORST = 10


class Agreements:
    def __init__(self, runtime: Runtime) -> None:
        self._db, self._statistics = runtime.db, runtime.of(Statistics)

    async def report(self, query: AgreementQuery) -> AgreementReport:
        return await self.report_on(await self.answers(query))

    async def answers(self, query: AgreementQuery) -> list[Labelled]:
        async with self._db.read() as connection:
            every = await labelled(connection)
            if query.judge_version:
                every = await under(connection, every, query.judge_version)
        return await asyncio.to_thread(lambda: distinct([a for a in every if _matches(a, query)], every))

    async def report_on(self, answers: Sequence[Labelled]) -> AgreementReport:
        drawn = [answer for answer in answers if answer.random]
        pairs = await asyncio.to_thread(lambda: [answer.pair() for answer in drawn])
        agreement = await self._statistics.measure(pairs)
        names = {pair.groups["question"]: a.question.text for pair, a in zip(pairs, drawn, strict=True)}
        questions = [g.model_copy(update={"name": names[g.key]}) for g in agreement.by.get("question", ())]
        divisions = ("judge_version", "policy", "type", "language")
        return AgreementReport(
            **dict(agreement)
            | {"by": {d: agreement.by.get(d, []) for d in divisions} | {"question": questions}},
            message=too_early(len(drawn)) if agreement.too_early else None,
            doubtful_labels=len(answers) - len(drawn),
            worst=_worst(answers),
        )


def _matches(answer: Labelled, query: AgreementQuery) -> bool:
    scored = answer.scored
    wanted = ((query.policy, scored.policy), (query.type, scored.type), (query.language, scored.language))
    return all(value in {None, own} for value, own in wanted) and (
        query.question is None or query.question in {str(answer.question_id), question_key(answer.question)}
    )


def _worst(answers: Sequence[Labelled]) -> list[Disagreement]:
    apart = sorted(answers, key=lambda answer: -abs(answer.scored.percent - answer.human))[:_WORST]
    return [
        Disagreement(
            judgment_id=a.id, question=a.question.text, judge=a.scored.percent, human=round(a.human, 1)
        )
        for a in apart
        if abs(a.scored.percent - a.human) >= 1
    ]
