"""What a model's server does with a request."""

from collections.abc import AsyncIterator
from contextlib import suppress

from app.checks.results import Result
from app.errors import JudgeError
from app.judging import replies
from app.judging.panel import Embedder
from app.judging.similarity import cosine
from app.providers import logprobs, structured
from app.providers.chat import ChatModel
from app.providers.failures import UnusableReplyError
from app.providers.prompt import Completion, Prompt
from app.providers.structured import Reply
from app.providers.trail import Trail

_SYSTEM = "This is a test of the connection. Reply briefly."
_MORE_THAN_A_BATCH = 12


class _Unguessable(Reply):
    """The prompt does not describe it, so only an enforced schema brings it about."""

    zq_probe: bool


async def try_chat(chat: ChatModel) -> AsyncIterator[Result]:
    trail = Trail(fresh=True)
    try:
        await chat.complete(Prompt("check", _SYSTEM, "", "Say OK."), lambda _: None, trail)
    except JudgeError as error:
        if not any(call.http_status for call in trail.calls):
            yield Result("Reachable", "FAIL", str(error))
            return
        yield Result("Reachable", "ok", "The server answers.")
        yield Result("Key" if error.code == "provider_auth" else "Reply", "FAIL", str(error))
        return
    yield Result("Reachable", "ok", f"It replied in {trail.calls[-1].duration_ms / 1000:.1f} s.")
    yield Result(
        "Key", "ok", "The key is accepted." if chat.spec.api_key else "None is set, and none is asked for."
    )
    for subject, attempt in (("Schema", _try_schema), ("Logprobs", _try_logprobs)):
        try:
            works, text = await attempt(chat)
        except JudgeError as error:
            works, text = False, f"Could not be tried. {error}"
        yield Result(subject, "ok" if works else "note", text)
    if dropped := chat.dialect.dropped:
        yield Result(
            "Parameters", "note", f"Refused, and left out from then on: {', '.join(sorted(dropped))}."
        )


async def _try_schema(chat: ChatModel) -> tuple[bool, str]:
    def conforms(completion: Completion) -> bool:
        with suppress(UnusableReplyError):
            return bool(structured.read(_Unguessable, completion.text))
        return False

    prompt = Prompt("check", _SYSTEM, "", "Greet me in JSON.", schema=structured.schema_of(_Unguessable))
    if await chat.complete(prompt, conforms, Trail(fresh=True)):
        return True, "Replies are held to a JSON schema."
    how = {
        "schema": "A schema is accepted but not enforced.",
        "json": "There is no schema, only JSON mode.",
        "text": "There is neither a schema nor JSON mode.",
    }[chat.dialect.output]
    return False, f"{how} Every reply is validated here, so expect more retries."


async def _try_logprobs(chat: ChatModel) -> tuple[bool, str]:
    task = 'Rate a mild day from 1 (cold) to 5 (hot), in JSON: {"evidence":"…","reason":"…","score":3,"advice":"…"}'
    prompt = Prompt(
        "check", _SYSTEM, "", task, schema=structured.schema_of(replies.mark_reply(1, 5)), logprobs=True
    )
    if await chat.complete(
        prompt, lambda reply: logprobs.distribution(reply, "score", range(1, 6)), Trail(fresh=True)
    ):
        return True, "They are usable, so `g_eval` can weight its score."
    return False, "None that are usable. `g_eval` takes the stated score, or the mean of samples."


async def try_embedder(embedder: Embedder) -> Result:
    texts = ["The cat sleeps on the sofa.", "A cat is napping on the couch.", "Interest rates rose in March."]
    texts += [f"Line {number}." for number in range(_MORE_THAN_A_BATCH - len(texts))]
    try:
        first, alike, unlike, *_ = await embedder.embed(texts, Trail(fresh=True))
        near, far = cosine(first, alike), cosine(first, unlike)
    except JudgeError as error:
        return Result("Embeddings", "FAIL", str(error))
    text = f"{len(first)} dimensions. A paraphrase has similarity {near:.2f}, and another topic {far:.2f}."
    return Result("Embeddings", "ok" if near > far else "FAIL", text)
