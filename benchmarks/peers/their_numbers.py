"""What RAGAS and DeepEval make of the scripted cases. Runs in their environment."""

import asyncio
import json
import os

from deepeval.metrics import GEval
from deepeval.metrics.g_eval import Rubric
from deepeval.models import OpenAIModel
from deepeval.test_case import LLMTestCase, SingleTurnParams
from openai import AsyncOpenAI
from ragas.embeddings import OpenAIEmbeddings
from ragas.llms import llm_factory
from ragas.metrics.collections import AnswerRelevancy, ContextRecall, FactualCorrectness, Faithfulness

from benchmarks.peers.scripted import cases


async def main():
    client = AsyncOpenAI()
    llm, embedder = llm_factory("gpt-4.1", client=client), OpenAIEmbeddings(client)
    g_eval = GEval(
        "quality",
        [SingleTurnParams.INPUT, SingleTurnParams.ACTUAL_OUTPUT],
        evaluation_steps=["Judge it."],
        rubric=[
            Rubric(score_range=(score, score), expected_outcome=f"Level {score}") for score in range(1, 6)
        ],
        model=OpenAIModel("gpt-4.1", base_url=os.environ["OPENAI_BASE_URL"]),
    )
    numbers = []
    for case in cases():
        question, answer, reference, contexts = (
            case[key] for key in ("question", "answer", "reference", "contexts")
        )
        results = {
            "factual_f1": await FactualCorrectness(llm).ascore(answer, reference),
            "faithfulness": await Faithfulness(llm).ascore(question, answer, contexts),
            "context_recall": await ContextRecall(llm).ascore(question, contexts, reference),
            "answer_relevancy": await AnswerRelevancy(llm, embedder).ascore(question, answer),
        }
        weighted = await g_eval.a_measure(
            LLMTestCase(input=question, actual_output=answer), _show_indicator=False
        )
        numbers.append({name: result.value for name, result in results.items()} | {"g_eval": weighted})
    print(json.dumps(numbers))


if __name__ == "__main__":
    asyncio.run(main())
