"""The peers, each set up to be as fast as we could make it. Runs in their environment.

All have uvloop, one shared client on the OpenAI SDK's aiohttp transport, no cache and no progress display.
A name that ends in `_stock` keeps the SDK's default transport, as most users would.
"""

import asyncio
import json
import os
import sys

import uvloop
from openai import AsyncOpenAI, DefaultAioHttpClient

from benchmarks.load import POINTS, QUESTION, REFERENCE, answer, measure

MODEL = "gpt-4.1"


def deepeval(client):
    from deepeval.metrics import GEval
    from deepeval.models import OpenAIModel
    from deepeval.test_case import LLMTestCase, SingleTurnParams

    class SharedClient(OpenAIModel):
        """Left alone, it builds a client for every call."""

        def load_model(self, async_mode=False):
            return client

    model = SharedClient(MODEL)
    shown = [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT, SingleTurnParams.EXPECTED_OUTPUT]
    # With its steps given, G-Eval makes one call and not two.
    steps = {
        name: [f"Judge the {name} of the output.", "Compare meaning, not wording."]
        for name in ("coverage", "correctness", "depth")
    }

    async def judge():
        case = LLMTestCase(input=QUESTION, actual_output=answer(), expected_output=REFERENCE)
        metrics = [GEval(name, shown, evaluation_steps=each, model=model) for name, each in steps.items()]
        scores = await asyncio.gather(*(metric.a_measure(case, _show_indicator=False) for metric in metrics))
        assert min(scores) > 0.8

    return judge


def ragas(client):
    from ragas.llms import llm_factory
    from ragas.metrics.collections import FactualCorrectness

    metric = FactualCorrectness(llm=llm_factory(MODEL, client=client))

    async def judge():
        assert (await metric.ascore(response=answer(), reference=REFERENCE)).value == 1

    return judge


def autorubric(client):
    import litellm
    from autorubric import LLMConfig, Rubric
    from autorubric.graders import CriterionGrader

    litellm.telemetry = False
    config = LLMConfig(model=f"openai/{MODEL}", api_base=os.environ["OPENAI_BASE_URL"], cache_enabled=False)
    grader = CriterionGrader(judge_model_config=config)
    rubric = Rubric.from_dict([{"weight": 1, "requirement": point} for point in POINTS])

    async def judge():
        assert (await rubric.grade(to_grade=answer(), grader=grader, query=QUESTION)).score == 1

    return judge


def autoevals(client):
    from autoevals import Factuality
    from autoevals.oai import LLMClient

    scorer = Factuality(model=MODEL, client=LLMClient(openai=client))

    async def judge():
        assert (await scorer.eval_async(output=answer(), expected=REFERENCE, input=QUESTION)).score == 1

    return judge


async def main(name, clients, seconds):
    peer = globals()[name.removesuffix("_stock")]
    async with AsyncOpenAI(http_client=None if name.endswith("_stock") else DefaultAioHttpClient()) as client:
        print(json.dumps(await measure(peer(client), int(clients), float(seconds))))


if __name__ == "__main__":
    uvloop.run(main(*sys.argv[1:]))
