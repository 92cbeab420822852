from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, File, UploadFile

from app.access.rules import CurrentCaller, allow
from app.calibration.labels.importing import LabelImporter
from app.calibration.labels.schemas import Label, LabelImport, LabelImportOptions, LabelRequest
from app.calibration.labels.service import Labels
from app.errors import ConflictError, NotFoundError
from app.web.context import provided
from app.web.paging import Page
from app.web.problems import documented

router = APIRouter(tags=["labels"])

Service = Annotated[Labels, provided(Labels)]


@router.post(
    "/judgments/{id}/labels",
    dependencies=[allow("reviewer")],
    status_code=201,
    responses=documented(NotFoundError, ConflictError),
)
async def create_label(id: UUID, body: LabelRequest, service: Service, caller: CurrentCaller) -> Label:
    """Give a person's score to a completed judgment. What the judge said stays as it is."""
    return await service.add(id, body, caller.name)


@router.get("/judgments/{id}/labels", dependencies=[allow("reviewer")], responses=documented(NotFoundError))
async def list_labels(id: UUID, service: Service) -> Page[Label]:
    """Read all of a judgment's labels, newest first, the replaced ones too."""
    return await service.history(id)


class LabelImportForm(LabelImportOptions):
    file: UploadFile


@router.post("/labels/import", dependencies=[allow("reviewer")])
async def import_labels(
    form: Annotated[LabelImportForm, File()],
    importer: Annotated[LabelImporter, provided(LabelImporter)],
    caller: CurrentCaller,
) -> LabelImport:
    """Import labels from xlsx, CSV, TSV, JSON or YAML. If a row is bad, nothing is imported."""
    return await importer.run(await form.file.read(), form.file.filename or "", form, caller.name)
