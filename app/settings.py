"""Settings, read from `JUDGE_*` environment variables. `docs/configuration.md` describes each."""

from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import platformdirs
from pydantic import AliasChoices, Field, HttpUrl, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from app.errors import SetupError
from app.providers.spec import ModelSpec

WebhookEvent = Literal["judgment.completed", "judgment.failed", "interview.finished", "batch.finished"]


def _default_database() -> str:
    return f"sqlite:///{Path(platformdirs.user_data_dir('answer-judge')) / 'judge.db'}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="JUDGE_", env_ignore_empty=True, validate_by_name=True)

    database_url: str = Field(
        default_factory=_default_database,
        validation_alias=AliasChoices("JUDGE_DATABASE_URL", "DATABASE_URL"),
        repr=False,
    )
    api_key: SecretStr | None = None
    cors_origins: Annotated[list[str], NoDecode] = []
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    config: Path | None = None
    cache_days: float = Field(30, ge=0, le=36_500)
    retention_days: float | None = Field(None, gt=0, le=36_500)
    comparison_max_calls: int = Field(1000, ge=1)

    worker_concurrency: int | None = Field(None, ge=1, le=1000)
    takeover_seconds: float = Field(10, ge=1, le=3600)
    drain_seconds: float = Field(25, ge=0, le=3600)
    max_live_backlog: int = Field(5000, ge=1)
    max_batch_backlog: int = Field(200_000, ge=1)
    batch_retry_seconds: float = Field(120, ge=0, le=86_400)

    webhook_url: HttpUrl | None = Field(None, repr=False)
    webhook_secret: SecretStr | None = None
    webhook_events: Annotated[list[WebhookEvent], NoDecode] = list(get_args(WebhookEvent))

    llm_provider: str | None = None
    llm_base_url: str | None = None
    llm_model: str | None = None
    llm_api_key: SecretStr | None = None
    llm_timeout: float | None = None
    llm_retries: int | None = None
    llm_concurrency: int | None = None
    llm_max_tokens: int | None = None
    llm_requests_per_minute: int | None = None
    llm_tokens_per_minute: int | None = None

    embedding_provider: str | None = None
    embedding_base_url: str | None = None
    embedding_model: str | None = None
    embedding_api_key: SecretStr | None = None

    local_entailment_model: str | None = None
    local_embedding_model: str | None = None

    @field_validator("cors_origins", "webhook_events", mode="before")
    @classmethod
    def _listed(cls, value: Any) -> Any:
        if not isinstance(value, str):
            return value
        # Commas, spaces and a JSON list all read the same. A browser sends no trailing slash.
        return [origin.strip("\"'/").lower() for origin in value.strip("[] ").replace(",", " ").split()]

    @field_validator("log_level", mode="before")
    @classmethod
    def _any_case(cls, value: str) -> str:
        return value.lower()

    def llm(self) -> ModelSpec | None:
        """The judge's model. Half a configuration is an error: it never means the local judge."""
        if not (self.llm_provider or self.llm_base_url or self.llm_model or self.llm_api_key):
            return None
        return self._spec("llm_")

    def embedder(self) -> ModelSpec | None:
        """A provider's embedding model. A model's name alone means a local one."""
        if not (self.embedding_provider or self.embedding_base_url or self.embedding_api_key):
            return None
        spec = self._spec("embedding_")
        if not spec.profile.embedding_batch:
            raise SetupError(f"JUDGE_EMBEDDING_PROVIDER: `{spec.provider}` has no embeddings")
        return spec.model_copy(update={"timeout": self.llm_timeout or spec.timeout})

    def _spec(self, prefix: str) -> ModelSpec:
        given = {
            name.removeprefix(prefix): value
            for name, value in self
            if name.startswith(prefix) and value is not None
        }
        try:
            return ModelSpec.model_validate(given)
        except ValidationError as error:
            raise _named(error, f"JUDGE_{prefix.upper()}", whole="BASE_URL") from None


def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        raise _named(error, "JUDGE_") from None


def _named(error: ValidationError, prefix: str, whole: str = "") -> SetupError:
    """The faults by their variables' names, and without the values, which may be keys."""
    return SetupError(
        "\n".join(
            f"{prefix}{str(next(iter(fault['loc']), whole)).upper()}: {fault['msg'].removeprefix('Value error, ')}"
            for fault in error.errors()
        )
    )
