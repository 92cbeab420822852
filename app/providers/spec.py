"""What the operator says about one model."""

from typing import Any, Self

import httpx
from pydantic import BaseModel, ConfigDict, Field, SecretStr, field_validator, model_validator

from app.providers.profiles import PROFILES, Output, Profile


class Price(BaseModel):
    """Per million tokens, in any one currency."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    input: float = Field(ge=0)
    output: float = Field(0, ge=0)
    cached_input: float | None = Field(None, ge=0)
    cache_write: float | None = Field(None, ge=0)


class ModelSpec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    provider: str = "generic"
    base_url: str | None = None
    model: str = Field(min_length=1)
    api_key: SecretStr | None = None
    timeout: float = Field(120, gt=0)
    retries: int = Field(2, ge=0, le=10)
    concurrency: int = Field(256, ge=1)
    requests_per_minute: int | None = Field(None, ge=1)
    tokens_per_minute: int | None = Field(None, ge=1)
    max_tokens: int = Field(2048, ge=1)
    output: Output | None = None
    body: dict[str, Any] = Field(default_factory=dict)
    price: Price | None = None

    @field_validator("provider")
    @classmethod
    def _known(cls, name: str) -> str:
        # `llamacpp`, `llama_cpp` and `OpenAI` all have one meaning.
        names = {known.replace(".", ""): known for known in PROFILES} | {"azureopenai": "azure"}
        if known := names.get("".join(filter(str.isalnum, name.lower()))):
            return known
        raise ValueError(f"must be one of: {', '.join(PROFILES)}")

    @field_validator("base_url")
    @classmethod
    def _web_address(cls, text: str | None) -> str | None:
        if text is None:
            return None
        try:
            url = httpx.URL(text)
        except httpx.InvalidURL as error:
            raise ValueError(f"is not a URL: {error}") from error
        if url.scheme not in {"http", "https"} or not url.host:
            raise ValueError("must start with http:// or https:// and name a host")
        return text

    @field_validator("api_key")
    @classmethod
    def _fits_a_header(cls, key: SecretStr | None) -> SecretStr | None:
        text = key.get_secret_value().strip() if key else ""
        if not (text.isascii() and text.isprintable()):
            raise ValueError("must be one line of ASCII")
        return SecretStr(text) if text else None

    @model_validator(mode="after")
    def _has_an_address(self) -> Self:
        if not (self.base_url or self.profile.base_url):
            raise ValueError(f"needs a base URL, as the provider `{self.provider}` has none of its own")
        if self.api_key and self.url("").userinfo:
            raise ValueError("has a password in its base URL and an API key, and only one can be sent")
        return self

    @property
    def profile(self) -> Profile:
        return PROFILES[self.provider]

    def url(self, path: str) -> httpx.URL:
        """The address of one endpoint. A query on the base URL is kept."""
        base = httpx.URL(self.base_url or self.profile.base_url or "")
        if base.path == "/" and self.profile.bare_path:
            base = base.join(self.profile.bare_path.format(model=self.model)).copy_merge_params(base.params)
        return base.copy_with(path=base.path.rstrip("/") + path)
