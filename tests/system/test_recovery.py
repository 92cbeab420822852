from tests.support.api import ANSWER, QUESTION
from tests.support.processes import serving, wait_for


def test_a_kill_during_fifty_judgments_loses_none(configured, provider):
    secrets = {"llm_api_key": "provider-secret", "takeover_seconds": 2}
    with serving(**configured, **secrets) as first:

        def submit(n):
            """Every other one is judged in place, and the rest through the queue."""
            body = QUESTION | {"answer": f"{ANSWER} {n}"}
            return first.post("/v1/judgments", params={"wait": n % 2 / 1000}, json=body).headers["location"]

        provider.latency = 0.1
        places = [submit(n) for n in range(20)]
        provider.hold()
        places += [submit(n) for n in range(20, 50)]
        wait_for(lambda: len(provider.requests) == 150)
        first.process.kill()
        first.process.wait()
    provider.release()
    with serving(**configured, **secrets) as second:
        judgments = [second.get(place, params={"wait": 60}).json() for place in places]
        assert [(judgment["score"], judgment["answer"]) for judgment in judgments] == [
            (2, f"{ANSWER} {n}") for n in range(50)
        ]
        assert all(len(second.get(f"{place}/audit").json()["attempts"]) == 1 for place in places)
        assert "judged" in second.log()
        assert "speeds up" not in second.log()
        assert "provider-secret" not in second.log()
