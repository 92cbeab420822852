"""From settings to the pipeline that they describe."""

from app import local
from app.config import Config, load_config
from app.judging.once import Shelf
from app.judging.panel import DEFAULT_MODEL, Embedder, Roster
from app.judging.pipeline import Pipeline
from app.providers.chat import ChatModel, ReplyCache
from app.providers.embeddings import ProviderEmbedder
from app.providers.throttle import Traffic
from app.settings import Settings


def build_pipeline(
    settings: Settings,
    *,
    shelf: Shelf | None = None,
    cache: ReplyCache | None = None,
    traffic: Traffic | None = None,
) -> Pipeline:
    config, traffic = load_config(settings.config, settings.llm()), traffic or Traffic()
    embedder, judge = _embedder(settings, config, traffic), None
    if DEFAULT_MODEL not in config.models:
        from app.local.judge import LocalJudge

        judge = LocalJudge(
            settings.local_entailment_model or local.DEFAULT_ENTAILMENT_MODEL,
            settings.local_embedding_model or local.DEFAULT_EMBEDDING_MODEL,
        )
        embedder = embedder or judge.embedder
    chats = {name: ChatModel(config.priced(spec), traffic, cache) for name, spec in config.models.items()}
    return Pipeline(Roster(chats, config.prompts, judge, embedder), config.policies, shelf=shelf)


def _embedder(settings: Settings, config: Config, traffic: Traffic) -> Embedder | None:
    if spec := settings.embedder():
        return ProviderEmbedder(config.priced(spec), traffic)
    if not settings.embedding_model:
        return None
    from app.local.embedder import LocalEmbedder

    return LocalEmbedder(settings.embedding_model)
