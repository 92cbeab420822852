"""From settings to the judge that they describe."""

from app import local
from app.judging.judge import Judge
from app.judging.llm import Llm
from app.judging.llm_judge import LlmJudge
from app.judging.once import Shelf
from app.judging.pipeline import Pipeline
from app.judging.prompts import Prompts
from app.providers.chat import ChatModel
from app.settings import Settings


def build_pipeline(settings: Settings, *, shelf: Shelf | None = None) -> Pipeline:
    spec = settings.llm()
    judge = LlmJudge(Llm(ChatModel(spec), Prompts())) if spec else _local_judge(settings)
    return Pipeline(judge, shelf=shelf)


def _local_judge(settings: Settings) -> Judge:
    from app.local.judge import LocalJudge

    return LocalJudge(
        settings.local_entailment_model or local.DEFAULT_ENTAILMENT_MODEL,
        settings.local_embedding_model or local.DEFAULT_EMBEDDING_MODEL,
    )
