"""The answers that every contender gets, and the clients that send them. It needs only aiohttp."""

import asyncio
import statistics
import time
from contextlib import asynccontextmanager
from uuid import uuid4

import aiohttp

QUESTION = "What is a database index, and what does it cost?"
POINTS = ["An index makes lookups faster", "It takes extra disk space", "It slows down writes"]
REFERENCE = (
    "An index is a sorted structure that makes lookups faster. It takes extra disk space, and it slows down "
    "writes because each of them must update it."
)
QUOTE = "find rows without reading the whole table"
_ANSWER = (
    f"An index is a separate structure, usually a B-tree, which lets the database {QUOTE}. The keys are kept in "
    "order, so a lookup or a range scan follows a few pointers instead of visiting every page. That is not free. "
    "The structure has to be stored somewhere, so it uses more disk and more cache. Each insert, update and delete "
    "must also change every index on the table, which makes writing slower. In practice I add one only where a "
    "frequent query filters or joins on that column."
)


def answer():
    """About 100 words, and never the same twice."""
    return f"{_ANSWER} Candidate {uuid4().hex}."


def request(policy="key_points"):
    fields = {"question": QUESTION, "reference_answer": REFERENCE, "key_points": POINTS, "type": "fact"}
    return fields | {"answer": answer(), "policy": policy}


@asynccontextmanager
async def client_of(url, policy="key_points"):
    """A function that has the service judge one new answer."""
    async with aiohttp.ClientSession(str(url), connector=aiohttp.TCPConnector(limit=0)) as session:

        async def judge():
            async with session.post("/v1/judgments", json=request(policy)) as response:
                judgment = await response.json()
            assert response.status == 201 and judgment["score"] == 3, judgment

        yield judge


async def latencies(judge, clients, enough):
    """Seconds for each answer, with every client sending one after another until `enough(count)`."""
    taken = []

    async def client():
        while not enough(len(taken)):
            started = time.perf_counter()
            await judge()
            taken.append(time.perf_counter() - started)

    await asyncio.gather(*(client() for _ in range(clients)))
    return taken


def after(seconds):
    deadline = time.perf_counter() + seconds
    return lambda _: time.perf_counter() > deadline


async def measure(judge, clients, seconds):
    """Each is warmed up first. The clock runs until the last answer is in."""
    await judge()
    await latencies(judge, clients, after(2))
    started = time.perf_counter()
    taken = await latencies(judge, clients, after(seconds))
    rate = len(taken) / (time.perf_counter() - started)
    alone = await latencies(judge, 1, lambda count: count >= 15)
    return {"per_second": rate, "median_ms": statistics.median(alone) * 1000}
