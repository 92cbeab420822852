"""The web application."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import RedirectResponse
from fastapi_offline import FastAPIOffline

from app import errors, logs
from app.access.loopback import LoopbackOnly
from app.background import start_background_work
from app.batches.routes import router as batches
from app.calibration.routes import router as calibration
from app.comparisons.routes import router as comparisons
from app.exports.routes import router as exports
from app.interviews.routes import router as interviews
from app.judgments.routes import router as judgments
from app.monitoring.routes import router as monitoring
from app.policies.routes import router as policies
from app.privacy.routes import router as privacy
from app.questions.routes import router as questions
from app.review.routes import router as review
from app.runtime import open_runtime
from app.settings import Settings, load_settings
from app.web import health, problems
from app.web.middleware import BodyLimit, RequestLog

_ANY_ROUTE_MAY_GIVE = problems.documented(
    errors.RequestError,
    errors.UnauthorizedError,
    errors.ForbiddenError,
    errors.TooLargeError,
    errors.UnsupportedMediaError,
    errors.InvalidError,
    errors.TooManyRequestsError,
    errors.UnavailableError,
)


def create_app(settings: Settings | None = None, *, worker: bool = True) -> FastAPI:
    """With `worker`, the process also takes jobs from the queue."""
    settings = settings or load_settings()
    logs.configure(settings.log_level)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        async with open_runtime(settings) as runtime:
            app.state.runtime = runtime
            start_background_work(runtime, worker=worker)
            yield

    app = FastAPIOffline(
        title="answer-judge",
        summary="Scores interview answers in Chinese and English, with quoted evidence and a full audit.",
        version=version("answer-judge"),
        lifespan=lifespan,
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
        generate_unique_id_function=lambda route: route.name,
    )
    _add_routes(app)
    _add_middleware(app, settings)
    problems.install(app)
    _describe_problems(app)
    return app


def _add_routes(app: FastAPI) -> None:
    v1 = APIRouter(prefix="/v1", responses=_ANY_ROUTE_MAY_GIVE)
    for router in (
        judgments,
        policies,
        questions,
        interviews,
        calibration,
        comparisons,
        batches,
        exports,
        privacy,
    ):
        v1.include_router(router)
    app.include_router(v1)
    app.include_router(monitoring, include_in_schema=False)
    app.include_router(review, include_in_schema=False)
    app.include_router(health.router, responses=problems.documented(errors.ForbiddenError))

    @app.get("/", include_in_schema=False)
    async def home() -> RedirectResponse:
        return RedirectResponse("docs")


def _add_middleware(app: FastAPI, settings: Settings) -> None:
    """Innermost first. CORS is outermost, so that a page can read refusals too."""
    app.add_middleware(BodyLimit)
    if not settings.api_key:
        app.add_middleware(LoopbackOnly, origins=settings.cors_origins)
    app.add_middleware(RequestLog)
    if settings.cors_origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.cors_origins,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=["Location", "Retry-After", "X-Request-Id"],
        )


def _describe_problems(app: FastAPI) -> None:
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        document["components"]["schemas"] |= problems.schemas()
        return document

    app.openapi = openapi  # type: ignore[method-assign]
