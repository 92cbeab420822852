"""Whether an export's memory stays level as the store grows.

python -m benchmarks.exports_memory
"""

import asyncio
import tempfile
import tracemalloc

from app.exports.schemas import JudgmentExportQuery
from app.exports.service import Exports
from app.judging.pipeline import Submission
from app.judging.question import Question
from app.judgments import store
from app.judgments.records import Entry
from app.runtime import open_runtime
from app.settings import Settings

SIZES = (500, 5000)
ENTRY = Entry(Submission(question=Question(text="What is an index?"), answer="A sorted copy. " * 100))
NEVER_CALLED = {"llm_base_url": "http://127.0.0.1", "llm_model": "none"}


async def peak_of_export(size):
    with tempfile.TemporaryDirectory() as folder:
        async with open_runtime(Settings(database_url=f"sqlite:///{folder}/j.db", **NEVER_CALLED)) as runtime:
            async with runtime.db.write() as connection:
                for _ in range(size):
                    await store.add(connection, ENTRY)
            tracemalloc.start()
            lines = 0
            async for chunk in runtime.of(Exports).judgments(JudgmentExportQuery()):
                lines += chunk.count(b"\n")
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
    assert lines == size
    return peak


if __name__ == "__main__":
    small, large = (asyncio.run(peak_of_export(size)) for size in SIZES)
    print(f"{SIZES[1] / SIZES[0]:g} times the judgments take {large / small:.2f} times the memory")
