"""Every column that can hold text is erased with its subject, or is listed here as holding no candidate's words."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    Float,
    Integer,
    MetaData,
    Numeric,
    Table,
    Text,
    Uuid,
    inspect,
)

from app.db.base import Moment, metadata
from tests.support.databases import connect

WORDLESS = (Boolean, DateTime, Float, Integer, Moment, Numeric, Uuid)

NO_CANDIDATES_WORDS = {
    # Facts: codes, hashes, the operator's names for policies and models, and figures.
    "attempts": "judge_kind judge_model judge_version failure_code calls",
    "calibration_events": "event",
    "calibration_results": "method model validation failure_code",
    "calibrations": "status policy judge_version",
    "batch_rows": "error_code",
    "batches": "status idempotency_hash",
    "deliveries": "status event",
    "leased_jobs": "kind lane",
    "provider_pauses": "provider",
    "provider_turns": "account",
    "comparison_results": "figures",
    "comparisons": "status strategy mode parameters judgment_ids idempotency_hash",
    "interviews": "status mode policy language",
    "judgments": "status policy given_type idempotency_hash",
    "labels": "point_hits picked",
    "repeat_results": "judge_version type language figures",
    "repeats": "status",
    "result_flags": "flag",
    "results": "type type_source language figures",
    "trials": "status kind policy judge_version skipped",
    # The bank, and work done on a question before any answer is seen.
    "question_versions": "item",
    "question_work": "key value",
    "questions": "status external_id wording_hash item_hash folded_topic folded_difficulty folded_tags folded_text",
    # The operator's own.
    "api_keys": "name role secret_hash",
    "interview_tokens": "secret_hash",
    "review_sessions": "secret_hash caller_id rater",
}
# The queue's jobs hold ids only, which tests/jobs checks.
NOT_OURS = {
    "alembic_version",
    *(f"procrastinate_{name}" for name in ("events", "jobs", "periodic_defers", "workers")),
}


def text_outside_erasure(tables):
    return {
        f"{table.name}.{column.name}"
        for table in tables
        if not (table.info.get("kind") == "content" and "subject_id" in table.c)
        for column in table.c
        if not isinstance(column.type, WORDLESS)
    }


def test_every_text_column_is_erased_or_accounted_for():
    listed = {f"{table}.{name}" for table, names in NO_CANDIDATES_WORDS.items() for name in names.split()}
    assert text_outside_erasure(metadata.tables.values()) == listed


def test_a_new_text_column_would_be_found():
    table = Table("later", MetaData(), Column("id", Uuid), Column("remark", Text), info={"kind": "facts"})
    assert text_outside_erasure([table]) == {"later.remark"}


def test_the_database_has_no_table_that_erasure_does_not_know(database_url):
    with connect(database_url) as connection:
        assert set(inspect(connection).get_table_names()) - NOT_OURS == set(metadata.tables)
