"""Loading models and taking turns on them."""

import asyncio
import subprocess
import sys
import threading

import pytest

from app.errors import JudgeError, SetupError
from app.local import worker
from app.local.judge import LocalJudge
from app.local.worker import Worker

pytestmark = pytest.mark.anyio


def test_making_a_judge_imports_no_model_library():
    code = (
        "import sys; from app.local.judge import LocalJudge; LocalJudge('a', 'b').fingerprint; "
        "print({'torch', 'transformers', 'tokenizers'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_missing_extra_says_what_to_install(monkeypatch):
    monkeypatch.setattr(worker, "find_spec", lambda name: None)
    with pytest.raises(SetupError, match=r"pip install '\.\[local\]'"):
        LocalJudge("a", "b")


def test_the_fingerprint_follows_the_models_names_and_files(tmp_path):
    weights = tmp_path / "model.safetensors"
    seen = {LocalJudge("a", "b").fingerprint, LocalJudge("a", "c").fingerprint}
    for content in (b"one", b"two", b"one"):
        weights.write_bytes(content)
        seen.add(LocalJudge(str(tmp_path), "b").fingerprint)
    assert len(seen) == 4


@pytest.mark.models
async def test_a_folder_without_a_model_is_a_failure_that_names_it(tmp_path):
    judge = LocalJudge(str(tmp_path), str(tmp_path))
    with pytest.raises(JudgeError, match=tmp_path.name) as failure:
        await judge.load()
    assert (failure.value.code, judge.ready) == ("model_unavailable", False)
    await judge.aclose()


@pytest.mark.models
async def test_a_model_is_loaded_once_off_the_event_loop_and_again_after_a_failure():
    threads = []

    def build(name):
        threads.append(threading.current_thread())
        if len(threads) == 1:
            raise OSError("no route")
        return lambda batch: [item * 2 for item in batch]

    doubler = Worker("doubler", build, float)
    with pytest.raises(JudgeError, match="no route"):
        await doubler.run([1])
    assert await asyncio.gather(doubler.run([1, 150, 1]), doubler.run([3])) == [[2, 300, 2], [6]]
    assert len(threads) == 2
    assert threading.current_thread() not in threads
    doubler.close()


@pytest.mark.models
async def test_a_long_request_lets_a_short_one_through():
    order = []
    echo = Worker("echo", lambda name: lambda batch: order.extend(batch) or batch, lambda item: 1000)
    await echo.load()
    long = asyncio.create_task(echo.run(range(2000)))
    while not order:
        await asyncio.sleep(0)
    await echo.run(["short"])
    await long
    assert order.index("short") < 1000
    echo.close()
