"""Whatever goes wrong in an attempt ends it as a failure with a code."""

from collections.abc import Iterator
from contextlib import contextmanager

from app import logs
from app.audit.schemas import Failure
from app.audit.store import Run
from app.db.engine import OUTAGES
from app.errors import JudgeError, RequestError

INTERNAL_ERROR = Failure(code="internal_error", message="The service failed; see its log.", retryable=True)


@contextmanager
def noted_on(run: Run) -> Iterator[None]:
    try:
        yield
    except JudgeError as error:
        run.failure = Failure(code=error.code, message=str(error), retryable=error.retryable)
    except RequestError as error:
        # It was accepted under another configuration, such as one with a policy that has since gone.
        run.failure = Failure(code=error.code, message=str(error), retryable=False)
    except OUTAGES:
        run.failure = Failure(code="database_unavailable", message="The database was away.", retryable=True)
    except Exception as error:
        logs.crash("attempt_crashed", error, subject_id=str(run.subject_id))
        run.failure = INTERNAL_ERROR
