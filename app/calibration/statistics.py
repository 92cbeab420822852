"""This process's way to the statistics."""

import asyncio
from collections import OrderedDict

from pydantic import BaseModel

from app.calibrating import apart
from app.calibrating.answers import Example, Wording
from app.calibrating.apart import Result, Task
from app.calibrating.model import Fit
from app.calibrating.report import Agreement, Difference, Pair
from app.judging.once import digest
from app.runtime import Runtime

_REPORTS_KEPT = 16


class Statistics:
    """One fit and one report at a time, which bounds memory. A report is not made twice from the same scores."""

    def __init__(self, runtime: Runtime) -> None:
        self._fitting, self._reporting = asyncio.Lock(), asyncio.Lock()
        self._reports: OrderedDict[str, BaseModel] = OrderedDict()

    async def fit(self, examples: list[Example], wordings: dict[str, Wording]) -> Fit:
        async with self._fitting:
            return await apart.computed("fitting.fit", Fit, examples, wordings)

    async def measure(self, pairs: list[Pair]) -> Agreement:
        return await self._report("agreement.measure", Agreement, pairs)

    async def compare(self, before: list[float], after: list[float], human: list[float]) -> Difference:
        return await self._report("agreement.compare", Difference, before, after, human)

    async def _report(self, task: Task, kind: type[Result], *arguments: object) -> Result:
        key = await asyncio.to_thread(digest, task, arguments)
        async with self._reporting:
            report = self._reports.pop(key, None) or await apart.computed(task, kind, *arguments)
            self._reports[key] = report
            if len(self._reports) > _REPORTS_KEPT:
                self._reports.popitem(last=False)
        assert isinstance(report, kind)
        return report
