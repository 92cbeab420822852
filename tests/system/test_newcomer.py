"""With nothing configured, the local judge serves."""

import json
import re
from pathlib import Path

import pytest

from app.judgments.examples import EXAMPLES
from app.settings import Settings
from tests.support.api import problem, running

pytestmark = [pytest.mark.anyio, pytest.mark.models]

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")


async def test_the_readme_and_the_docs_page_get_real_judgments(database_url):
    in_readme = json.loads(re.search(r"-d '(.*?)'", README, re.DOTALL)[1])
    async with running(Settings(database_url=database_url)) as api:
        problem(await api.get("/readyz"), 503, "models_loading")
        await api.runtime.pipeline.load()
        await api.read("/readyz")
        for body in (in_readme, *(example["value"] for example in EXAMPLES.values())):
            judgment = (await api.post("/v1/judgments?wait=120", json=body)).json()
            assert judgment["judge"]["kind"] == "local"
            assert judgment["percent"] >= 60
            assert all(point["evidence"] in body["answer"] for point in judgment["analysis"] if point["hit"])
        problem(await api.submit(key_points=None), 422, "reference_required")
