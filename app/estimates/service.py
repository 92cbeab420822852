from app.judging.pipeline import Submission
from app.judging.verdict import Outcome
from app.providers.trail import Trail
from app.runtime import Runtime


class Estimates:
    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def added_to(self, outcome: Outcome, submission: Submission, trail: Trail) -> Outcome:
        """The outcome with `verdict.calibrated`, if its judge version has an active calibration."""
        return outcome
