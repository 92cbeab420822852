from fastapi import APIRouter, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from app.access.rules import allow
from app.web.context import CurrentRuntime

router = APIRouter()


@router.get("/metrics", dependencies=[allow("client", "reviewer")])
async def get_metrics(runtime: CurrentRuntime) -> Response:
    return Response(generate_latest(runtime.metrics.registry), media_type=CONTENT_TYPE_LATEST)
