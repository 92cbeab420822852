"""Putting a local model's work on the trail, as a provider's call would be."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from app.errors import JudgeError
from app.local.credit import CreditModel
from app.local.findings import Reading
from app.local.reading import Relations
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


def account(reading: Reading, relations: Relations, model: CreditModel) -> str:
    """What the entailment model read and said, and the figures behind each point, as JSON."""
    points = [
        {
            "point": lead.text,
            "rule": lead.rule,
            **dict(zip(("made", "near"), model.strengths(reading.figures | lead.figures), strict=True)),
            "figures": lead.figures,
        }
        for lead in reading.points
    ]
    pitfalls = [{"pitfall": lead.text, "figures": lead.figures} for lead in reading.pitfalls]
    pairs = [
        {"premise": premise, "hypothesis": hypothesis} | relation._asdict()
        for (premise, hypothesis), relation in relations.items()
    ]
    body = {"answer": reading.figures, "points": points, "pitfalls": pitfalls, "pairs": pairs}
    return json.dumps(body, ensure_ascii=False)
