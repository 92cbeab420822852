"""The prompt files, and how users' text is fenced inside them."""

import hashlib
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from app.judging.once import digest
from app.judging.question import Language
from app.providers.prompt import Prompt
from app.resources import shipped

BLOCKS = ("system", "shared", "own")


def fence(text: str, name: str) -> str:
    """Put text between tags that it does not contain. It stays as it is, so that it can be quoted."""
    mark = hashlib.sha256(text.encode()).hexdigest()
    while mark[:6] in text.lower():
        mark = hashlib.sha256(mark.encode()).hexdigest()
    return f"<{name}-{mark[:6]}>\n{text}\n</{name}-{mark[:6]}>"


class Prompts:
    """A step's template is `<language>/<step>.jinja`, with the blocks `system`, `shared` and `own`."""

    def __init__(self, overrides: Path | None = None) -> None:
        self._loader = FileSystemLoader([*filter(None, [overrides]), shipped("prompts")])
        self._environment = Environment(
            loader=self._loader,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.filters["fence"] = fence
        self._sources = {
            name: self._loader.get_source(self._environment, name)[0]
            for name in self._environment.list_templates(["jinja"])
        }

    def fingerprint(self, *steps: str) -> str:
        """A hash of these steps' templates, and of the parts (`_*.jinja`) that templates include."""
        used = {
            name: text for name, text in self._sources.items() if Path(name).stem in steps or "/_" in name
        }
        return digest(used)

    def render(self, step: str, language: Language, **values: Any) -> Prompt:
        template = self._environment.get_template(f"{language}/{step}.jinja")
        context = template.new_context(values)
        system, shared, own = ("".join(template.blocks[block](context)).strip() for block in BLOCKS)
        return Prompt(step, system, shared, own)
