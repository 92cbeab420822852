"""The `JUDGE_CONFIG` file: further models, prices, policies and prompts. A mistake in it is named by its key."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from app import methods
from app.errors import InvalidError, SetupError
from app.files.text import decode
from app.judging.panel import DEFAULT_MODEL
from app.judging.policy import Policy
from app.judging.prompts import Prompts
from app.providers.spec import ModelSpec, Price

_NAME = re.compile(r"[\w.-]{1,64}")


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    prompts: Path | None = None
    models: dict[str, dict[str, Any]] = {}
    prices: dict[str, Price] = {}
    policies: dict[str, dict[str, Any]] = {}


@dataclass
class Config:
    models: dict[str, ModelSpec]
    prices: dict[str, Price] = field(default_factory=dict)
    policies: dict[str, Policy] = field(default_factory=methods.built_in)
    prompts: Prompts = field(default_factory=Prompts)

    def priced(self, spec: ModelSpec) -> ModelSpec:
        return spec.model_copy(update={"price": spec.price or self.prices.get(spec.model)})


def load_config(path: Path | None, default: ModelSpec | None) -> Config:
    """`default` is the model that the environment names."""
    config = Config({DEFAULT_MODEL: default} if default else {})
    if path is None:
        return config
    with _at():
        file = _File.model_validate(tomllib.loads(decode(path.read_bytes())))
    config.prices = file.prices
    if file.prompts:
        with _at("prompts"):
            config.prompts = config.prompts.overlaid(path.parent / file.prompts)
    for name, table in file.models.items():
        with _at("models", name):
            if name in config.models:
                raise ValueError("is set by the JUDGE_LLM_* variables too; keep one of the two")
            config.models[name] = _model(table)
    for name, table in file.policies.items():
        with _at("policies", name):
            config.policies[name] = _policy(name, table, config, path.parent)
    return config


def _model(table: dict[str, Any]) -> ModelSpec:
    with _at_key("api_key_env"):
        if (variable := table.pop("api_key_env", None)) is not None:
            if not os.environ.get(str(variable)):
                raise ValueError("names a variable that is not set")
            table["api_key"] = os.environ[variable]
    return ModelSpec.model_validate(table)


def _policy(name: str, table: dict[str, Any], config: Config, folder: Path) -> Policy:
    if not _NAME.fullmatch(name):
        raise ValueError("a name has at most 64 letters, digits, dots, hyphens and underscores")
    built_in = methods.built_in()
    with _at_key("method"):
        if (base := built_in.get(str(table.pop("method", name)))) is None:
            raise ValueError(f"must be one of: {', '.join(built_in)}")
    policy = type(base).model_validate(dict(base) | table)
    with _at_key("models"):
        if unknown := [model for model in policy.models if model not in config.models]:
            raise ValueError(f"no model is named `{unknown[0]}`")
        if len(set(policy.models)) < len(policy.models):
            raise ValueError("names a model twice; use `samples` for that")
    if policy.prompts is None:
        return policy
    with _at_key("prompts"):
        config.prompts.overlaid(folder / policy.prompts)
    return policy.model_copy(update={"prompts": folder / policy.prompts})


class _KeyFaultError(Exception):
    """A key, and what is wrong with its value."""


@contextmanager
def _at_key(key: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise _KeyFaultError(key, str(error)) from None


@contextmanager
def _at(*place: str) -> Iterator[None]:
    """Report faults by their keys, and without the values, which may be secret."""
    try:
        yield
    except ValidationError as error:
        faults = [
            (fault["loc"], "unknown key" if fault["type"] == "extra_forbidden" else fault["msg"])
            for fault in error.errors()
        ]
    except _KeyFaultError as error:
        faults = [(error.args[:1], error.args[1])]
    except (ValueError, OSError, InvalidError) as error:
        faults = [((), str(error))]
    else:
        return
    lines = (
        ("JUDGE_CONFIG", ".".join(map(str, (*place, *key))), text.removeprefix("Value error, "))
        for key, text in faults
    )
    raise SetupError("\n".join(": ".join(filter(None, line)) for line in lines))
