"""Triggers with which the database itself refuses to rewrite facts.

Released migrations call this, so what it creates must not change.
"""

from alembic import op

_REFUSE = """
CREATE OR REPLACE FUNCTION refuse_rewrite() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE integrity_constraint_violation USING MESSAGE = TG_TABLE_NAME || ' is append-only';
END $$
"""


def append_only(table: str, *, fixed: tuple[str, ...] = ()) -> None:
    """Refuse deletes, and updates of the `fixed` columns, or of any column if none is named."""
    update = f"UPDATE OF {', '.join(fixed)}" if fixed else "UPDATE"
    if op.get_bind().dialect.name == "postgresql":
        op.execute(_REFUSE)
        op.execute(
            f"CREATE TRIGGER {table}_append_only BEFORE {update} OR DELETE OR TRUNCATE ON {table} "
            "FOR EACH STATEMENT EXECUTE FUNCTION refuse_rewrite()"
        )
        return
    for name, change in (("update", update), ("delete", "DELETE")):
        op.execute(
            f"CREATE TRIGGER {table}_no_{name} BEFORE {change} ON {table} "
            f"BEGIN SELECT RAISE(ABORT, '{table} is append-only'); END"
        )
