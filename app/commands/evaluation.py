"""The report of `evaluate` on human-scored answers."""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import aclosing
from dataclasses import dataclass

from pydantic import BaseModel

from app.assembly import build_pipeline
from app.calibrating.report import Agreement, Difference, Pair
from app.calibrating.stability import is_unstable, variance
from app.commands.agreement_text import agreement_lines, difference_lines, group_lines, line
from app.commands.scored_answers import Pass, ScoredAnswer, check, judge_all
from app.commands.terminal import plain
from app.judging.verdict import JudgeInfo
from app.settings import load_settings


class Failures(BaseModel):
    code: str
    count: int
    example: str


class Spent(BaseModel):
    calls: int
    tokens: int
    cost: float | None

    def __str__(self) -> str:
        return f"{self.calls} calls, {self.tokens} tokens" + (f", cost {self.cost:.4g}" if self.cost else "")


class Unstable(BaseModel):
    line: int
    scores: list[float]
    variance: float


class Stability(BaseModel):
    answers: int
    unstable: list[Unstable]


class Against(BaseModel):
    policy: str
    difference: Difference
    usage: Spent


class Evaluation(BaseModel):
    answers: int
    policy: str
    judge: JudgeInfo
    agreement: Agreement
    failures: list[Failures]
    usage: Spent
    stability: Stability | None = None
    against: Against | None = None

    @property
    def failed(self) -> int:
        return sum(failures.count for failures in self.failures)

    def lines(self) -> Iterator[str]:
        yield line("Answers", self.answers)
        yield from agreement_lines(self.agreement)
        yield line("Failures", self.failed)
        yield from (f"  {kind.count} × {kind.code}: {plain(kind.example)}" for kind in self.failures)
        yield line("Usage", self.usage)
        yield from group_lines(self.agreement)
        if self.stability:
            yield line("Unstable", f"{len(self.stability.unstable)} of {self.stability.answers}")
            for answer in self.stability.unstable:
                yield f"  Line {answer.line}: variance {answer.variance:g} among {answer.scores}"
        if self.against:
            yield from difference_lines(self.against.policy, self.against.difference)
            yield f"  Usage: {self.against.usage}"


@dataclass(frozen=True)
class Plan:
    policy: str
    concurrency: int
    against: str | None = None
    stability: int = 0
    """How many answers to judge three times."""


async def evaluated(answers: Mapping[int, ScoredAnswer], plan: Plan) -> tuple[Evaluation, list[Pair]]:
    async with aclosing(build_pipeline(load_settings())) as pipeline:
        for policy in filter(None, (plan.policy, plan.against)):
            check(pipeline, answers, policy)
        await pipeline.load()
        first = await judge_all(pipeline, answers, plan.policy, plan.concurrency)
        drawn = random.Random(0).sample(list(first.outcomes), min(plan.stability, len(first.outcomes)))
        sample = {number: answers[number] for number in drawn}
        repeats = [
            await judge_all(pipeline, sample, plan.policy, plan.concurrency) for _ in range(2) if sample
        ]
        others = [await judge_all(pipeline, answers, plan.against, plan.concurrency)] if plan.against else []
    pairs = [answers[number].pair(outcome) for number, outcome in first.outcomes.items()]
    return Evaluation(
        answers=len(answers),
        policy=plan.policy,
        judge=pipeline.identity(plan.policy),
        agreement=_agreement(pairs, [answers[number] for number in first.outcomes]),
        failures=_failures([first, *repeats, *others]),
        usage=_spent(first),
        stability=_stability([first, *repeats]) if repeats else None,
        against=_against(plan.against, first, others[0], answers) if plan.against else None,
    ), pairs


def _agreement(pairs: list[Pair], answers: list[ScoredAnswer]) -> Agreement:
    # SciPy takes a second to import, which no other command should pay.
    from app.calibrating.agreement import measure

    agreement = measure(pairs, least=2)
    names = {pair.groups["question"]: answer.question for pair, answer in zip(pairs, answers, strict=True)}
    for group in agreement.by.get("question", ()):
        group.name = names[group.key]
    return agreement


def _against(policy: str, first: Pass, second: Pass, answers: Mapping[int, ScoredAnswer]) -> Against:
    from app.calibrating.agreement import compare

    both = [number for number in first.outcomes if number in second.outcomes]
    before, after = ([done.outcomes[number].verdict.percent for number in both] for done in (first, second))
    difference = compare(before, after, [answers[number].percent for number in both])
    return Against(policy=policy, difference=difference, usage=_spent(second))


def _stability(passes: list[Pass]) -> Stability:
    judged = sorted(set.intersection(*(set(done.outcomes) for done in passes)))
    scores = {number: [done.outcomes[number].verdict.score for done in passes] for number in judged}
    unstable = [Unstable(line=n, scores=s, variance=variance(s)) for n, s in scores.items() if is_unstable(s)]
    return Stability(answers=len(judged), unstable=unstable)


def _failures(passes: list[Pass]) -> list[Failures]:
    failures = [failure for done in passes for failure in done.failures]
    examples = {failure.code: str(failure) for failure in failures}
    counts = Counter(failure.code for failure in failures).most_common()
    return [Failures(code=code, count=count, example=examples[code]) for code, count in counts]


def _spent(done: Pass) -> Spent:
    return Spent(calls=done.calls, tokens=done.tokens, cost=done.cost or None)
