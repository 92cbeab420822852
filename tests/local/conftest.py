import asyncio

import pytest

from app import local
from app.config import load_config
from app.judging.panel import Roster
from app.judging.pipeline import Pipeline, Submission
from app.judging.question import KeyPoint, Question
from app.local.judge import LocalJudge
from app.providers.trail import Trail


@pytest.fixture(scope="session")
def judge():
    judge = LocalJudge(local.DEFAULT_ENTAILMENT_MODEL, local.DEFAULT_EMBEDDING_MODEL)
    asyncio.run(judge.load())
    yield judge
    asyncio.run(judge.aclose())


@pytest.fixture
def grade(judge):
    """The verdict on an answer. The rubric is a reference, or a list of key points."""
    config = load_config(None, None)
    pipeline = Pipeline(Roster({}, config.prompts, judge, judge.embedder), config.policies)

    async def grade(question, rubric, answer, trail=None, pitfalls=(), **fields):
        points = () if isinstance(rubric, str) else tuple(KeyPoint(text=text) for text in rubric)
        asked = Question(
            text=question, key_points=points, reference=None if points else rubric, pitfalls=pitfalls
        )
        submission = Submission(question=asked, answer=answer, **fields)
        return (await pipeline.judge(submission, trail or Trail())).verdict

    return grade
