from fastapi import APIRouter

from app.calibration.labels.routes import router as labels

router = APIRouter()
router.include_router(labels)
