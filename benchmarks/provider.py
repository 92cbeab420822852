"""A provider that takes 200 ms and little processor time, and gives every contender a reply that it accepts.

python -m benchmarks.provider PORT
"""

import asyncio
import json
import subprocess
import sys
from contextlib import contextmanager, suppress

import httpx
import uvloop
from aiohttp import web
from pydantic_core import from_json

from benchmarks.load import POINTS, QUOTE
from tests.support.processes import free_port, wait_for

LATENCY = 0.2

_WHY = "The answer says this plainly, in its own words."
_POINTS = {f"p{n}": {"evidence": QUOTE, "reason": _WHY, "credit": "full"} for n in (1, 2, 3)}
_ADVICE = {"advice": "Add an example of a query that the index would help."}


def _reply(content=None, logprobs=None, **message):
    message = {"role": "assistant", "content": content and json.dumps(content), **message}
    choice = {"index": 0, "message": message, "finish_reason": "stop", "logprobs": logprobs}
    usage = {"prompt_tokens": 500, "completion_tokens": 80, "total_tokens": 580}
    envelope = {"id": "1", "object": "chat.completion", "created": 0, "model": "gpt-4.1"}
    return json.dumps(envelope | {"choices": [choice], "usage": usage}).encode()


_BY_SCHEMA = {
    "coverage": _reply({"points": _POINTS, **_ADVICE}),
    "correctness": _reply({"reason": _WHY, "errors": [], "advice": ""}),
    "depth": _reply({"evidence": QUOTE, "reason": _WHY, "level": "clear", **_ADVICE}),
    "fast": _reply({"points": _POINTS, "errors": [], **_ADVICE}),
    "CriterionJudgment": _reply({"criterion_status": "MET", "explanation": _WHY}),
}
# Only the score's token has logprobs, which spares DeepEval the parsing that a real reply would cost it.
_NINE = {"token": "9", "logprob": -0.1}
_G_EVAL = _reply({"reason": _WHY, "score": 9}, {"content": [_NINE | {"top_logprobs": [_NINE]}]})
_CHOICE = {"name": "select_choice", "arguments": json.dumps({"reasons": _WHY, "choice": "C"})}
_AUTOEVALS = _reply(tool_calls=[{"id": "1", "type": "function", "function": _CHOICE}])
_RAGAS = _reply(
    {"claims": POINTS, "statements": [{"statement": p, "reason": _WHY, "verdict": 1} for p in POINTS]}
)


def _reply_to(body):
    if schema := body.get("response_format", {}).get("json_schema"):
        return _BY_SCHEMA[schema["name"]]
    return _G_EVAL if body.get("logprobs") else _AUTOEVALS if "tools" in body else _RAGAS


async def _serve(port):
    async def handle(request):
        if request.method == "GET":
            return web.Response()
        due = asyncio.get_running_loop().time() + LATENCY
        reply = _reply_to(from_json(await request.read()))
        await asyncio.sleep(due - asyncio.get_running_loop().time())
        return web.Response(body=reply, content_type="application/json")

    await asyncio.get_running_loop().create_server(
        web.Server(handle, access_log=None), "127.0.0.1", port, backlog=2048
    )
    await asyncio.Event().wait()


@contextmanager
def provider():
    """The settings that point the service at one, with its cache off."""
    url = f"http://127.0.0.1:{(port := free_port())}/v1"

    def up():
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False)

    with subprocess.Popen([sys.executable, "-m", "benchmarks.provider", str(port)]) as process:
        try:
            wait_for(up)
            yield {"llm_base_url": url, "llm_model": "gpt-4.1", "cache_days": 0}
        finally:
            process.terminate()


if __name__ == "__main__":
    uvloop.run(_serve(int(sys.argv[1])))
