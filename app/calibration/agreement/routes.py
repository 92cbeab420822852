from typing import Annotated

from fastapi import APIRouter, Query

from app.access.rules import allow
from app.calibration.agreement.schemas import AgreementQuery, AgreementReport
from app.calibration.agreement.service import Agreements
from app.web.context import provided

router = APIRouter(tags=["calibration"])


@router.get("/agreement", dependencies=[allow("reviewer")])
async def get_agreement(
    query: Annotated[AgreementQuery, Query()], service: Annotated[Agreements, provided(Agreements)]
) -> AgreementReport:
    """See how far the judge agrees with people's labels."""
    return await service.report(query)
