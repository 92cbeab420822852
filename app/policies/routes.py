from fastapi import APIRouter

from app.access.rules import allow
from app.policies.schemas import PolicyInfo
from app.web.context import CurrentRuntime
from app.web.paging import Page

router = APIRouter(prefix="/policies", tags=["policies"])


@router.get("", dependencies=[allow("client", "reviewer")])
async def list_policies(runtime: CurrentRuntime) -> Page[PolicyInfo]:
    """List the scoring policies, built in and configured, and whether each can run here."""
    return Page(items=[PolicyInfo.of(offer) for offer in runtime.pipeline.offers.values()], next=None)
