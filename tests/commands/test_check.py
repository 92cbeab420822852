from tests.support.processes import free_port
from tests.support.provider import coverage, embeddings, error, item, mark, point, with_logprobs


def statuses(result):
    return {
        line[8:28].strip(): line[2:7].strip() for line in result.out.splitlines() if line.startswith("  ")
    }


def competent(asked):
    if "heapsort" in asked.answer:
        return coverage(point(), point(), items=[item("heapsort"), item("radix sort")])
    right = "retransmits" in asked.answer or "最后" in asked.answer
    return coverage(*[point("full", asked.answer) if right else point()] * 2)


def test_a_capable_model_passes(command, provider):
    provider.on("unknown", "OK", {"zq_probe": True}, with_logprobs(mark(3), {"3": 0.9, "4": 0.1}))
    provider.on("coverage", competent)
    provider.on("embed", lambda asked: embeddings([1, 9 * ("cat" in text)] for text in asked.body["input"]))
    result = command("check", **provider.embedding_settings)
    assert (result.status, set(statuses(result).values()), len(statuses(result))) == (0, {"ok"}, 11)


def test_a_weak_model_is_called_weak(command, provider):
    provider.on("unknown", "OK", {"greeting": "Hello"}, mark(3))
    result = command("check")
    found = statuses(result)
    assert (found["Schema"], found["Logprobs"], found["Paraphrase"], result.status) == (
        "note",
        "note",
        "FAIL",
        1,
    )
    assert "accepted but not enforced" in result.out


def test_a_wrong_key_and_a_dead_server_are_told_apart(command, provider, no_backoff):
    provider.before = lambda _: error(401)
    assert statuses(command("check")) == {"Reachable": "ok", "Key": "FAIL", "Embeddings": "note"}
    assert statuses(command("check", llm_base_url=f"http://127.0.0.1:{free_port()}"))["Reachable"] == "FAIL"
