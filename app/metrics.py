"""What Prometheus reads. Each process reports its own work; the queue's figures are those of all."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from app.audit.store import Run
from app.db.base import now
from app.jobs.keeper import Keeper
from app.jobs.queue import SHARED_LANES, Backlog

_PREFIX = "answer_judge"
_SECONDS = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300)


class _QueueGauges(Collector):
    def __init__(self, keeper: Keeper) -> None:
        self._keeper = keeper

    def collect(self) -> Iterator[GaugeMetricFamily]:
        depth = GaugeMetricFamily(f"{_PREFIX}_queue_depth", "Jobs that wait or run.", labels=["lane"])
        age = GaugeMetricFamily(f"{_PREFIX}_queue_age_seconds", "Since the oldest was due.", labels=["lane"])
        for lane in SHARED_LANES:
            count, oldest = self._keeper.backlog.get(lane, Backlog())
            depth.add_metric([lane], count)
            age.add_metric([lane], max(0, (now() - oldest).total_seconds()) if oldest else 0)
        yield from (depth, age)


class Metrics:
    def __init__(self, keeper: Keeper) -> None:
        self.registry = CollectorRegistry()
        self.registry.register(_QueueGauges(keeper))
        ProcessCollector(registry=self.registry)
        self.requests = self._timer("request", "HTTP requests.", "method", "route", "status")
        self.deliveries = self._counter("webhook_tries", "Tries at delivering a webhook.", "outcome")
        self._attempts = self._timer("attempt", "Attempts, from their start to their end.", "kind", "lane")
        self._failures = self._counter("failures", "Attempts that failed.", "kind", "code")
        self._calls = self._counter(
            "model_calls", "Tries: ok, cached, or a failure's code.", "model", "outcome"
        )
        self._tokens = self._counter("tokens", "As providers count them.", "model", "direction")
        self._cost = self._counter("cost", "Of the calls that have a price, in its currency.", "model")

    def note(self, kind: str, run: Run) -> None:
        """Count an attempt that has just ended."""
        lane = "batch" if run.trail.background else "live"
        self._attempts.labels(kind, lane).observe((now() - run.started_at).total_seconds())
        if run.failure:
            self._failures.labels(kind, run.failure.code).inc()
        for call in run.trail.calls:
            self._calls.labels(call.model, call.error_code or ("cached" if call.cached else "ok")).inc()
            self._tokens.labels(call.model, "input").inc(call.input_tokens or 0)
            self._tokens.labels(call.model, "output").inc(call.output_tokens or 0)
            self._cost.labels(call.model).inc(call.cost or 0)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(name, meaning, labels, _PREFIX, registry=self.registry)

    def _timer(self, name: str, meaning: str, *labels: str) -> Histogram:
        return Histogram(
            f"{name}_seconds", meaning, labels, _PREFIX, registry=self.registry, buckets=_SECONDS
        )
