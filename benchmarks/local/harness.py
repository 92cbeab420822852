"""The product's own judge and pipeline, with the models' outputs kept between runs."""

import pickle
import sqlite3

from app import local
from app.config import load_config
from app.judging.panel import Roster
from app.judging.pipeline import Pipeline
from app.local.judge import LocalJudge


def default_judge(kind=LocalJudge):
    return kind(local.DEFAULT_ENTAILMENT_MODEL, local.DEFAULT_EMBEDDING_MODEL)


def pipeline_for(judge):
    config = load_config(None, None)
    return Pipeline(Roster({}, config.prompts, judge, judge.embedder), config.policies)


class Cached:
    """Stands in for a worker, and runs it only on what the file lacks."""

    def __init__(self, worker, path):
        self.name, self.close, self._worker = worker.name, worker.close, worker
        self._file = sqlite3.connect(path, isolation_level=None, timeout=60)
        self._file.executescript(
            "pragma journal_mode = wal; pragma synchronous = off;"
            "create table if not exists outputs (input text primary key, output blob)"
        )

    async def load(self):
        """The model is loaded when it is first needed, which may be never."""

    async def run(self, items):
        missing = [item for item in items if not self._row(item)]
        if missing:
            outputs = map(pickle.dumps, await self._worker.run(missing))
            rows = zip(map(self._key, missing), outputs, strict=True)
            self._file.executemany("insert or replace into outputs values (?, ?)", rows)
        return [pickle.loads(self._row(item)[0]) for item in items]

    def _key(self, item):
        return repr((self.name, item))

    def _row(self, item):
        return self._file.execute("select output from outputs where input = ?", [self._key(item)]).fetchone()


class Remembering(LocalJudge):
    """Reads each answer once, however many credit models are tried on it."""

    def __init__(self, *models):
        super().__init__(*models)
        self.readings = {}

    def keep_outputs_in(self, path):
        self.entailer = Cached(self.entailer, path)
        self.embedder.encoder = Cached(self.embedder.encoder, path)

    async def read(self, case):
        if case not in self.readings:
            self.readings[case] = await super().read(case)
        return self.readings[case]
