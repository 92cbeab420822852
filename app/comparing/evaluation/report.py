"""Making the trials that are still to be made, and reporting on all."""

import asyncio
from collections.abc import Callable, Sequence

from app.comparing.contest import Contest
from app.comparing.evaluation.figures import Figures, figures_of
from app.comparing.evaluation.trials import JudgedPair, Spent, Trial, Trials, Variant
from app.errors import JudgeError
from app.judging.question import Frozen

_FAILURES_IN_A_ROW = 20


class Report(Frozen):
    model: str
    pairs: int
    figures: list[Figures]
    question_work: Spent
    """Crowd answers and plans in all. They are made once for a question, and are in no strategy's figures."""
    failures: dict[str, str]
    """A message for each code."""


class Evaluation:
    def __init__(self, trials: Trials, pairs: Sequence[JudgedPair], variants: Sequence[Variant]) -> None:
        self._trials, self._pairs, self._variants = trials, pairs, variants
        self._failures: dict[Contest, JudgeError] = {}

    async def to_do(self) -> list[Contest]:
        """Pair by pair, so that a run which is cut short has the same pairs under every strategy."""
        contests = dict.fromkeys(pair.under(variant) for pair in self._pairs for variant in self._variants)
        return [contest for contest in contests if await self._trials.done(contest) is None]

    async def run(self, contests: Sequence[Contest], concurrency: int, advance: Callable[[], None]) -> None:
        """Gives up, with the last failure, once the provider seems to be gone."""
        waiting, streak = iter(contests), list[JudgeError]()

        async def work() -> None:
            while len(streak) < _FAILURES_IN_A_ROW and (contest := next(waiting, None)):
                try:
                    await self._trials.run(contest)
                    streak.clear()
                except JudgeError as error:
                    self._failures[contest] = error
                    streak.append(error)
                advance()

        await asyncio.gather(*(work() for _ in range(concurrency)))
        if next(waiting, None):
            last = list(self._failures.values())[-1]
            message = f"Stopped after {_FAILURES_IN_A_ROW} failures in a row. Run it again to go on. {last}"
            raise JudgeError(last.code, message, retryable=last.retryable)

    async def report(self, model: str) -> Report:
        results = {
            contest: await self._trials.done(contest) or self._failures[contest]
            for contest in {pair.under(variant) for pair in self._pairs for variant in self._variants}
        }
        work = [trial.question_work for trial in results.values() if isinstance(trial, Trial)]
        return Report(
            model=model,
            pairs=len(self._pairs),
            figures=[
                figures_of(variant, [(pair, results[pair.under(variant)]) for pair in self._pairs])
                for variant in self._variants
            ],
            question_work=Spent(**{name: sum(getattr(s, name) for s in work) for name in Spent.model_fields}),
            failures={error.code: str(error) for error in self._failures.values()},
        )
