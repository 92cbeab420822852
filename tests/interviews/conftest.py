import pytest

from tests.interviews.bank import PROBE, stock


@pytest.fixture
async def api(start, provider):
    provider.on("follow_up", PROBE)
    api = await start(llm_retries=1)
    await stock(api)
    return api
