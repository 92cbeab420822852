"""The prompt files, and how users' text is fenced inside them."""

import hashlib
import re
from dataclasses import fields
from pathlib import Path
from typing import Any

from jinja2 import DictLoader, Environment, FileSystemLoader, StrictUndefined, TemplateError, meta

from app.errors import JudgeError
from app.judging.once import digest
from app.judging.question import Case, Language
from app.providers.prompt import Prompt
from app.resources import shipped

BLOCKS = ("system", "shared", "own")
_INCLUDE = re.compile(r"""{%[-+]?\s*(?:include|import|from)\s+["']([^"']+)""")


def fence(text: str, name: str) -> str:
    """Put text between tags that it does not contain. It stays as it is, so that it can be quoted."""
    mark = hashlib.sha256(text.encode()).hexdigest()
    while mark[:6] in text.lower():
        mark = hashlib.sha256(mark.encode()).hexdigest()
    return f"<{name}-{mark[:6]}>\n{text}\n</{name}-{mark[:6]}>"


class Prompts:
    """A step's template is `<language>/<step>.jinja`, with the blocks `system`, `shared` and `own`."""

    def __init__(self, *overrides: Path) -> None:
        self._overrides = overrides
        loader = FileSystemLoader([*overrides, shipped("prompts")], encoding="utf-8-sig")
        self._environment = Environment(
            loader=loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters["fence"] = fence
        self._sources = {
            name: loader.get_source(self._environment, name)[0]
            for name in self._environment.list_templates(["jinja"])
        }
        # From here on nothing is read from disk, so the prompts stay those that the judge version names.
        self._environment.loader = DictLoader(self._sources)

    def overlaid(self, folder: Path) -> "Prompts":
        """These prompts, with the files in a user's folder in their place. A faulty one is a `ValueError`."""
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
        merged = Prompts(folder, *self._overrides)
        for path in sorted(folder.rglob("*.jinja")):
            name = path.relative_to(folder).as_posix()
            if name not in self._sources:
                raise ValueError(f"{name} replaces no prompt; use a name such as en/coverage.jinja")
            try:
                merged._check(name, self)
            except TemplateError as error:
                raise ValueError(f"{name}: {error}") from None
        return merged

    def fingerprint(self, *steps: str) -> str:
        """A hash of these steps' templates, and of the parts that they include."""
        names = (name for name in self._sources if Path(name).stem in steps)
        return digest({part: self._sources[part] for name in names for part in self._parts(name)})

    def render(self, step: str, language: Language, **values: Any) -> Prompt:
        try:
            template = self._environment.get_template(f"{language}/{step}.jinja")
            context = template.new_context(values)
            system, shared, own = ("".join(template.blocks[block](context)).strip() for block in BLOCKS)
        except TemplateError as error:
            raise JudgeError(
                "prompt_failed", f"The prompt {language}/{step}: {error}", retryable=False
            ) from None
        return Prompt(step, system, shared, own)

    def _parts(self, name: str) -> list[str]:
        names = [name]
        for part in names:
            if part not in self._sources:
                raise TemplateError(f"includes {part}, which does not exist")
            names += [included for included in _INCLUDE.findall(self._sources[part]) if included not in names]
        return names

    def _variables(self, name: str) -> set[str]:
        trees = (self._environment.parse(self._sources[part]) for part in self._parts(name))
        return {variable for tree in trees for variable in meta.find_undeclared_variables(tree)}

    def _check(self, name: str, original: "Prompts") -> None:
        blocks = self._environment.get_template(name).blocks
        if "/_" not in name and (missing := [block for block in BLOCKS if block not in blocks]):
            raise TemplateError(f"lacks the block `{missing[0]}`")
        known = original._variables(name)
        if "answer" in known and "answer" not in self._variables(name):
            raise TemplateError("never shows the `answer`")
        if "/_" in name or {"answer", "question"} <= known:
            known |= {field.name for field in fields(Case)}
        if unknown := self._variables(name) - known:
            raise TemplateError(f"uses `{min(unknown)}`, and has only {', '.join(sorted(known))}")
