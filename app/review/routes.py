from typing import Literal

from fastapi import APIRouter
from fastapi.responses import FileResponse

from app.review import labelling, overview, signing_in
from app.review.rendering import HERE

router = APIRouter()
for part in (signing_in, labelling, overview):
    router.include_router(part.router)


@router.get("/review/assets/{name}")
async def get_asset(name: Literal["review.css", "review.js", "icon.svg"]) -> FileResponse:
    return FileResponse(HERE / "assets" / name, headers={"Cache-Control": "no-cache"})
