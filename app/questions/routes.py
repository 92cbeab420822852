"""These routes show reference answers, so none of them lets in a `client` key."""

from typing import Annotated

from fastapi import APIRouter, File, Path, Query, Response, UploadFile
from fastapi.responses import StreamingResponse

from app.access.rules import allow
from app.errors import ConflictError, NotFoundError
from app.files.rows import place
from app.judging.question import Rubric
from app.questions.exporting import MEDIA_TYPES, Exporter
from app.questions.importing import BadRowsError, Importer
from app.questions.schemas import (
    MAX_VERSION,
    BankQuestion,
    ExportQuery,
    ImportOptions,
    ImportReport,
    QuestionChanges,
    QuestionCheck,
    QuestionQuery,
    QuestionReplacement,
    QuestionRequest,
    Topic,
)
from app.questions.service import Bank
from app.web.context import provided
from app.web.fields import Name
from app.web.paging import Page
from app.web.problems import FieldFault, documented, problem

router = APIRouter(prefix="/questions", tags=["questions"])

Service = Annotated[Bank, provided(Bank)]
Id = Annotated[Name, Path(description="The bank's id, or your own.")]
Version = Annotated[int | None, Query(ge=1, le=MAX_VERSION, description="The default is the newest.")]

_MAY_BE_MISSING = documented(NotFoundError)
_MAY_CONFLICT = documented(NotFoundError, ConflictError)


@router.post("", dependencies=[allow()], status_code=201, responses=documented(ConflictError))
async def create_question(body: QuestionRequest, service: Service, response: Response) -> BankQuestion:
    """Add a question to the bank."""
    question = await service.create(body)
    response.headers["Location"] = f"/v1/questions/{question.id}"
    return question


@router.get("", dependencies=[allow("reviewer")])
async def list_questions(query: Annotated[QuestionQuery, Query()], service: Service) -> Page[BankQuestion]:
    """Search the bank, newest first. Letter case and character width make no difference."""
    return await service.page(query)


@router.get("/topics", dependencies=[allow("reviewer")])
async def list_topics(service: Service) -> list[Topic]:
    """List the topics and difficulties that an interview can draw from."""
    return await service.topics()


class ImportForm(ImportOptions):
    """The options may be sent here or in the query."""

    file: UploadFile


@router.post("/import", dependencies=[allow()], response_model=ImportReport)
async def import_questions(
    form: Annotated[ImportForm, File()],
    query: Annotated[ImportOptions, Query()],
    importer: Annotated[Importer, provided(Importer)],
) -> ImportReport | Response:
    """Import JSON, JSON Lines, YAML, CSV, TSV, xlsx or Markdown. If a row is bad, nothing is imported."""
    options = query.model_copy(update=form.model_dump(exclude={"file"}, exclude_defaults=True))
    try:
        return await importer.run(form.file.read, form.file.filename or "", options)
    except BadRowsError as error:
        faults = [
            FieldFault(field=place(bad.sheet, bad.row), message=bad.message) for bad in error.report.errors
        ]
        return problem(error.status, error.code, str(error), errors=faults)


@router.get(
    "/export",
    dependencies=[allow("reviewer")],
    response_class=StreamingResponse,
    responses={200: {"content": {media_type.split(";")[0]: {} for media_type in MEDIA_TYPES.values()}}},
)
async def export_questions(
    query: Annotated[ExportQuery, Query()], exporter: Annotated[Exporter, provided(Exporter)]
) -> StreamingResponse:
    """Download the active questions, oldest first, as a file that imports to the same bank."""
    return StreamingResponse(
        await exporter.chunks(query),
        media_type=MEDIA_TYPES[query.format],
        headers={"Content-Disposition": f'attachment; filename="questions.{query.format}"'},
    )


@router.get("/{id}", dependencies=[allow("reviewer")], responses=_MAY_BE_MISSING)
async def get_question(id: Id, service: Service, version: Version = None) -> BankQuestion:
    """Read a question, or an earlier version of it."""
    return await service.get(id, version)


@router.put("/{id}", dependencies=[allow()], responses=_MAY_CONFLICT)
async def replace_question(id: Id, body: QuestionReplacement, service: Service) -> BankQuestion:
    """Replace a question with a new version. Judgments keep the version that they were judged by."""
    return await service.edit(id, body)


@router.patch("/{id}", dependencies=[allow()], responses=_MAY_CONFLICT)
async def change_question(id: Id, body: QuestionChanges, service: Service) -> BankQuestion:
    """Change some fields in a new version, as when correcting derived key points or an inferred type."""
    return await service.edit(id, body)


@router.delete("/{id}", dependencies=[allow()], status_code=204, responses=_MAY_BE_MISSING)
async def retire_question(id: Id, service: Service) -> None:
    """Retire a question. It can still be read, and no new judgment or interview can use it."""
    await service.move(id, "retired")


@router.post("/{id}/restore", dependencies=[allow()], responses=_MAY_BE_MISSING)
async def restore_question(id: Id, service: Service) -> BankQuestion:
    """Bring a retired question back."""
    return await service.move(id, "active")


@router.get("/{id}/rubric", dependencies=[allow("reviewer")], responses=_MAY_BE_MISSING)
async def get_question_rubric(id: Id, service: Service, version: Version = None) -> Rubric:
    """Read the type and key points that answers are held against. The judge works out missing ones, once."""
    return await service.rubric(id, version)


@router.post("/{id}/check", dependencies=[allow("reviewer")], responses=_MAY_BE_MISSING)
async def check_question(id: Id, service: Service) -> QuestionCheck:
    """Have the judge grade the question's own reference, to find key points that it does not support."""
    return await service.check(id)
