import pytest

from tests.support.provider import embeddings, error

pytestmark = pytest.mark.anyio

ALL = ["faithfulness", "answer_relevancy", "context_recall"]


@pytest.fixture
async def api(start, provider):
    return await start(**provider.embedding_settings)


@pytest.mark.parametrize(
    ("vector", "band"),
    [([0.96, 0.28], "related"), ([0.8, 0.6], "partly_related"), ([0.28, 0.96], "off_topic")],
)
async def test_similarity_is_reported_and_changes_no_score(api, provider, vector, band):
    provider.on("embed", embeddings([[1, 0]]), embeddings([vector]))
    judgment = await api.judge()
    assert (judgment["signals"], judgment["similarity_band"], judgment["score"]) == (
        {"similarity": vector[0]},
        band,
        2,
    )


async def test_the_off_topic_skip_spares_open_questions(start_with, provider):
    api = await start_with("policies.key_points.skip_off_topic = true", **provider.embedding_settings)
    provider.on("embed", embeddings([[1, 0]]), embeddings([[0, 1]]))
    skipped = await api.judge()
    assert (skipped["score"], skipped["flags"], provider.asked("coverage")) == (0, ["off_topic"], [])
    assert (await api.judge(type="open"))["score"] == 2


async def test_a_failed_embedder_withholds_only_a_score_that_rests_on_it(api, provider):
    provider.on("embed", error(401))
    judgment = await api.judge()
    assert (judgment["score"], judgment["signals"]) == (2, {"similarity": None})
    assert "provider_auth" in judgment["signal_notes"]["similarity"]
    assert (await api.judge(policy="blended"))["failure"]["code"] == "provider_auth"


async def test_shares_are_of_the_statements_sent(api):
    signals = (
        await api.judge("a1 and x9", reference_answer="a1; b2; c3; d4", contexts=["a1 b2", "c3"], signals=ALL)
    )["signals"]
    assert (signals["faithfulness"], signals["context_recall"]) == (0.5, 0.75)


async def test_too_few_verdicts_fail_the_judgment(api, provider):
    provider.on("support", {"s1": {"evidence": "a1", "reason": "Read.", "verdict": "supported"}})
    judgment = await api.judge("a1 and x9", contexts=["a1"], signals=["faithfulness"])
    assert (judgment["score"], judgment["failure"]["code"]) == (None, "invalid_reply")


async def test_many_statements_go_in_schemas_that_every_provider_takes(api, provider):
    answer = " and ".join(f"x{n}y" for n in range(100))
    judgment = await api.judge(answer, contexts=["x7y x99y"], signals=["faithfulness"])
    assert (judgment["signals"]["faithfulness"], len(provider.asked("support"))) == (0.02, 3)


async def test_relevancy_is_the_mean_cosine_of_questions_guessed_blind(api, provider):
    vectors = {"q1": [1, 0], "q2": [0.6, 0.8], "q3": [0, 1]}
    provider.on("embed", lambda asked: embeddings(vectors.get(text, [1, 0]) for text in asked.body["input"]))
    guessed = {"reason": "Read.", "evasive": False, "questions": list(vectors)}
    provider.on("guess_questions", guessed, guessed | {"evasive": True})
    assert (await api.judge(signals=["answer_relevancy"]))["signals"]["answer_relevancy"] == 0.5333
    assert (await api.judge("It depends.", signals=["answer_relevancy"]))["signals"]["answer_relevancy"] == 0
    assert "database index" not in provider.asked("guess_questions")[0].text


async def test_an_undefined_signal_is_null_with_a_reason(api, provider):
    provider.on("statements", {"statements": []})
    for fields, reason in (({}, "contexts"), ({"contexts": ["a1"]}, "no statement")):
        judgment = await api.judge(signals=["faithfulness"], **fields)
        assert judgment["signals"]["faithfulness"] is None
        assert reason in judgment["signal_notes"]["faithfulness"]
