"""Putting a local model's work on the trail, as a provider's call would be."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.errors import JudgeError
from app.providers.trail import Call, Trail


@contextmanager
def recorded(trail: Trail, step: str, model: str, inputs: Sequence[tuple[str, str]]) -> Iterator[Call]:
    call = Call(step, model, [{"role": role, "content": text} for role, text in inputs], {}, cost=0.0)
    trail.begin(call)
    started = time.perf_counter()
    try:
        yield call
    except JudgeError as error:
        call.error_code, call.error_message = error.code, str(error)
        raise
    finally:
        call.duration_ms = (time.perf_counter() - started) * 1000
