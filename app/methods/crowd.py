"""The `key_points` score, from verdicts that have read how the answer fared against a crowd."""

from dataclasses import replace

from pydantic import Field

from app.comparing.asking import Sitting
from app.comparing.contest import MAX_CROWD, MAX_K, Contest, Selection
from app.comparing.critiques import CRITIQUE_STEPS, Critiques
from app.comparing.explaining import introduced
from app.comparing.question_work import CrowdWriter
from app.judging.panel import Panel
from app.judging.question import Case
from app.judging.verdict import Verdict
from app.methods.key_points import KeyPoints
from app.providers.trail import Trail


class Crowd(KeyPoints):
    needs_llm = True
    asks_every_model = True
    steps = ("crowd_answer", *CRITIQUE_STEPS)

    n: int = Field(8, ge=1, le=MAX_CROWD)
    k: int = Field(4, ge=1, le=MAX_K)
    """The most critiques to keep. There is one answer, so all are on it."""
    selection: Selection = "criticizing"

    @property
    def calls(self) -> int:
        return super().calls + self.n

    async def judge(self, case: Case, panel: Panel, trail: Trail) -> Verdict:
        contest = Contest(
            question=case.question,
            answers=(case.answer,),
            selection=self.selection,
            transcript=case.transcript,
        )
        writer = CrowdWriter(list(panel.configured.values()), panel.once)
        crowd = await writer.answers(case.question, self.n, trail)
        critiques = Critiques(Sitting(panel.llm, contest, case.language, trail), crowd)
        await critiques.judge([0])
        (notes,) = await critiques.notes([(0, None)], self.k)
        background = tuple(introduced(case.language, note) for note in notes)
        verdict = await super().judge(replace(case, background=background), panel, trail)
        counts = critiques.counts()
        if counts["failed"]:
            verdict = verdict.flagged("crowd_calls_failed")
        signals = {"crowd_judgments": counts["judgments"], "crowd_judgments_used": len(notes)}
        return verdict.model_copy(update={"signals": verdict.signals | signals})


POLICIES = {
    "crowd": Crowd(
        description="The `key_points` score, with critiques from comparisons with generated answers as background."
    )
}
