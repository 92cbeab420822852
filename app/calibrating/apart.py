"""Statistics run in a process of their own, which holds neither the server's GIL nor, once done, any memory."""

import asyncio
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeVar

from pydantic import BaseModel
from pydantic_core import to_json

from app.errors import UnavailableError

Result = TypeVar("Result", bound=BaseModel)
Task = Literal["agreement.measure", "agreement.compare", "fitting.fit"]

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


async def computed(task: Task, kind: type[Result], *arguments: object) -> Result:
    request = await asyncio.to_thread(to_json, arguments)
    return kind.model_validate_json(await _reply(task, request))


async def _reply(task: Task, request: bytes) -> bytes:
    # -P keeps the working folder off the child's path; PYTHONPATH gives it this copy of the package.
    paths = filter(None, (str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")))
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", "app.calibrating.child", task),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.DEVNULL,
        env=os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(paths)},
    )
    try:
        reply, _ = await process.communicate(request)
    except asyncio.CancelledError:
        with suppress(ProcessLookupError):
            process.kill()
        await process.communicate()
        raise
    if process.returncode:
        cause = reply.decode() or f"exit status {process.returncode}"
        raise UnavailableError(f"The statistics could not be computed: {cause}.", code="statistics_failed")
    return reply
