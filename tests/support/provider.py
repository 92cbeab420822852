"""A scripted model provider on a loopback port."""

import asyncio
import inspect
import json
import math
import re
import threading
import time
from collections import defaultdict
from dataclasses import dataclass, field

from aiohttp import web

from app.resources import shipped


def _openings():
    """Each step by the first line of its prompt, since not every provider is sent a schema's name."""
    templates = (path for path in shipped("prompts").glob("*/*.jinja") if not path.name.startswith("_"))
    return {
        re.search(r"block system %}\n([^{\n]+)", path.read_text())[1].strip(): path.stem for path in templates
    }


OPENINGS = _openings()


@dataclass
class Asked:
    """One request that the provider received."""

    path: str
    headers: dict
    body: dict
    query: dict = field(default_factory=dict)
    raw: bytes = b""
    at: float = field(default_factory=time.monotonic)

    @property
    def text(self):
        parts = [self.body.get("system", "")]
        for message in self.body.get("messages", ()):
            content = message["content"]
            parts += [content] if isinstance(content, str) else [block["text"] for block in content]
        return "\n".join(parts).strip()

    @property
    def step(self):
        if self.path.endswith("/embeddings"):
            return "embed"
        return next((step for opening, step in OPENINGS.items() if self.text.startswith(opening)), "unknown")

    def fenced(self, name):
        found = re.search(rf"<({name}-[0-9a-f]{{6}})>\n(.*?)\n</\1>", self.text, re.DOTALL)
        return found and found[2]

    @property
    def answer(self):
        return self.fenced("answer")

    @property
    def points(self):
        return re.findall(r"^p\d+: (.*)$", self.fenced("key-points") or "", re.MULTILINE)


@dataclass
class Raw:
    """A reply as it goes on the wire."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)


def completion(content, finish_reason="stop", usage=None, logprobs=None, **message):
    text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": text, **message}, "finish_reason": finish_reason}
    usage = usage or {"prompt_tokens": 100, "completion_tokens": 20}
    return Raw({"choices": [choice | {"logprobs": logprobs}], "usage": usage})


def error(status, message="No.", headers=None, **fields):
    return Raw({"error": {"message": message, **fields}}, status, headers or {})


def point(credit="none", evidence=""):
    return {"evidence": evidence, "reason": f"Judged {credit}.", "credit": credit}


def item(name, credit="full", evidence=None):
    return {"item": name, **point(credit, evidence or name)}


def wrong(evidence, verdict="wrong", **more):
    return {"evidence": evidence, "reason": "That is false.", "verdict": verdict, **more}


def coverage(*points, items=(), advice="Say what it costs."):
    return {
        "points": {f"p{n}": p for n, p in enumerate(points, 1)},
        "other_items": list(items),
        "advice": advice,
    }


def correctness(*errors, advice="Correct that claim."):
    return {"reason": "Read for errors.", "errors": list(errors), "advice": advice}


def depth(level="none", evidence=""):
    return {
        "evidence": evidence,
        "reason": "Read for depth.",
        "level": level,
        "advice": "Say why that is so.",
    }


def literal_coverage(asked):
    """Credits the points that the answer has word for word."""
    return coverage(*(point("full", text) if text in asked.answer else point() for text in asked.points))


def mark(score, evidence=""):
    return {
        "evidence": evidence,
        "reason": f"Worth {score}.",
        "score": score,
        "advice": "Say more of the cost.",
    }


def clauses(asked):
    parts = re.split(r"; | and ", asked.fenced("text").removeprefix("Well, ").rstrip("."))
    return {"statements": [{"evidence": part, "statement": part} for part in parts]}


def literal_support(asked):
    """Supports the statements that the source has word for word."""
    source = asked.fenced("source")
    return {
        key: {
            "evidence": text * (text in source),
            "reason": "Read.",
            "verdict": "supported" if text in source else "absent",
        }
        for key, text in re.findall(r"^(s\d+): (.*)$", asked.fenced("statements"), re.MULTILINE)
    }


def inputs_of(asked):
    given = asked.body["input"]
    return [given] if isinstance(given, str) else given


def letter_counts(text):
    return [0.001 + text.lower().count(letter) for letter in "abcdefghijklmnopqrstuvwxyz"]


def embeddings(vectors):
    data = [{"index": index, "embedding": vector} for index, vector in enumerate(vectors)]
    return Raw({"data": data, "usage": {"prompt_tokens": 5}})


def with_logprobs(content, alternatives):
    """A reply in tokens of one byte each. The score's own token has these probabilities."""
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()
    at = text.index(b'"score":') + len('"score":')
    tokens = []
    for offset, byte in enumerate(text):
        token = chr(byte) if byte < 128 else f"\\x{byte:x}"
        top = (
            {t: math.log(p) if p else -9999.0 for t, p in alternatives.items()}
            if offset == at
            else {token: -0.1}
        )
        listed = [{"token": t, "logprob": logprob} for t, logprob in top.items()]
        tokens.append(
            {"token": token, "logprob": top.get(token, -20), "bytes": [byte], "top_logprobs": listed}
        )
    return completion(text.decode(), logprobs={"content": tokens})


DEFAULTS = {
    "route": {"reason": "It has one right answer.", "type": "fact", "required_count": 0},
    "key_points": lambda asked: {"key_points": (asked.fenced("reference") or "one; two").split("; ")},
    "coverage": literal_coverage,
    "correctness": correctness(),
    "depth": depth(),
    "fast": lambda asked: literal_coverage(asked) | {"errors": []},
    "rubric": lambda asked: mark(2, asked.answer),
    "g_eval_steps": {"steps": ["Compare the answer with the key points."]},
    "g_eval": lambda asked: mark(4, asked.answer),
    "prometheus": lambda asked: (
        f'Feedback: It says "{asked.answer}". Advice: Say more of the cost. [RESULT] 4'
    ),
    "statements": clauses,
    "support": literal_support,
    "guess_questions": {"reason": "It is direct.", "evasive": False, "questions": ["What is an index?"] * 3},
    "embed": lambda asked: embeddings(map(letter_counts, inputs_of(asked))),
}


class Provider:
    """Replies by step. A reply is a dict or text for the content, a `Raw`, or a function of the `Asked`."""

    def __init__(self):
        self.requests = []
        self.latency = 0
        self.most_in_flight = 0
        self.before = None
        """If it returns something for a request, that is the reply."""
        self.wrap = completion
        self._in_flight = 0
        self._open = threading.Event()
        self._open.set()
        self._scripts = defaultdict(list)

    def on(self, step, *replies):
        """Give these replies in turn. The last one repeats."""
        self._scripts[step] = list(replies)

    def asked(self, step):
        return [request for request in self.requests if request.step == step]

    def hold(self):
        """Answer nothing until `release`."""
        self._open.clear()

    def release(self):
        self._open.set()

    @property
    def settings(self):
        return {"llm_base_url": self.url, "llm_model": "scripted"}

    @property
    def embedding_settings(self):
        return {"embedding_base_url": self.url, "embedding_model": "scripted-embedder"}

    def __enter__(self):
        started = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(started)))
        self._thread.start()
        started.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()

    async def _serve(self, started):
        self._loop, self._stop = asyncio.get_running_loop(), asyncio.Event()
        server = web.Server(self._handle, handler_cancellation=True)
        runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0, backlog=1024).start()
        self.origin = f"http://127.0.0.1:{runner.addresses[0][1]}"
        self.url = f"{self.origin}/v1"
        started.set()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, request):
        headers = {name.lower(): value for name, value in request.headers.items()}
        raw = await request.content.read()
        asked = Asked(request.path, headers, json.loads(raw), dict(request.query), raw)
        self.requests.append(asked)
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            await asyncio.sleep(self.latency)
            while not self._open.is_set():
                await asyncio.sleep(0.01)
            reply = await self._reply(asked)
        finally:
            self._in_flight -= 1
        if inspect.isasyncgen(reply.body):
            return web.Response(body=reply.body)
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        return web.Response(
            body=body, status=reply.status, headers=reply.headers, content_type="application/json"
        )

    async def _reply(self, asked):
        reply = self.before and self.before(asked)
        if reply is None:
            script = self._scripts[asked.step] or [DEFAULTS[asked.step]]
            reply = script.pop(0) if len(script) > 1 else script[0]
        if callable(reply):
            reply = reply(asked)
        if inspect.isawaitable(reply):
            reply = await reply
        return reply if isinstance(reply, Raw) else self.wrap(reply)
