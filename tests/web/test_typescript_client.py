"""examples/typescript, run as its reader would. It installs from npm, so it runs only with TEST_NPM=1."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import serving

EXAMPLE = Path(__file__).parents[2] / "examples" / "typescript"


@pytest.mark.skipif(not os.environ.get("TEST_NPM"), reason="Set TEST_NPM=1 to let it install from npm")
def test_a_generated_client_passes_strict_checks_and_judges_an_answer(configured, command, tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "example", ignore=shutil.ignore_patterns("node_modules"))
    key = command("keys", "create", "example", "--role", "client").out.strip()
    with serving(**configured) as service:
        quiet = {"REDOCLY_TELEMETRY": "off", "npm_config_update_notifier": "false"}
        environment = os.environ | quiet | {"JUDGE_URL": str(service.base_url).rstrip("/"), "JUDGE_KEY": key}
        for step in ("install --no-audit --no-fund --ignore-scripts", "run generate", "start"):
            result = subprocess.run(
                ["npm", *step.split()],
                cwd=folder,
                env=environment,
                capture_output=True,
                text=True,
                timeout=120,
            )
            assert result.returncode == 0, result.stdout + result.stderr
    assert "3 of 4\n✓ it speeds up reads" in result.stdout


@pytest.mark.anyio
async def test_operations_and_schemas_have_names_fit_for_a_client(api):
    document = await api.read("/openapi.json")
    operations = [
        operation["operationId"] for path in document["paths"].values() for operation in path.values()
    ]
    assert len(set(operations)) == len(operations)
    # Two models of one name come out under their modules' paths, and one used both ways as X-Input and X-Output.
    names = [*operations, *document["components"]["schemas"]]
    assert [name for name in names if "__" in name or not name.isidentifier()] == []
