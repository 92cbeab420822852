import subprocess
import sys

from tests.comparing.judges import script
from tests.support.processes import serving

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"


def test_schemathesis_finds_no_crash_and_no_reply_outside_the_document(configured, provider, tmp_path):
    script(provider)
    with serving(**configured, api_key="the-admin-key", llm_retries=0) as service:
        document = str(service.base_url.join("/openapi.json"))
        result = subprocess.run(
            [
                *(sys.executable, "-m", "schemathesis.cli", "run", document),
                *("--header", "Authorization: Bearer the-admin-key", "--checks", CHECKS),
                *("--phases", "examples,fuzzing,stateful", "--max-examples", "10", "--seed", "1"),
                *("--suppress-health-check", "all", "--request-timeout", "130"),
            ],
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stdout + result.stderr
        assert "crashed" not in service.log()
