"""The forward passes, on tiny models with random weights in a folder of the user's choosing."""

import socket

import pytest

from app.errors import JudgeError
from app.judging.judge import Scope
from app.judging.question import Case, KeyPoint, Question, Rubric
from app.local.judge import LocalJudge
from app.providers.trail import Trail

pytestmark = [pytest.mark.anyio, pytest.mark.models]

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] a cache is fast slow disk".split()
LABELS = {0: "CONTRADICTION", 1: "NEUTRAL", 2: "ENTAILMENT"}
SIZES = {"vocab_size": len(WORDS), "hidden_size": 64, "num_hidden_layers": 3, "num_attention_heads": 2}
DEBERTA_V3 = {
    "relative_attention": True,
    "position_buckets": 16,
    "norm_rel_ebd": "layer_norm",
    "share_att_key": True,
    "pos_att_type": ["p2c", "c2p"],
    "position_biased_input": False,
    "pooler_hidden_size": 64,
}
PAIRS = [("a cache is fast " * 12, "disk is slow"), ("slow", "a cache"), ("a disk [SEP] is fast", "fast")]


def save(folder, kind, labels=LABELS, **options):
    import torch
    from transformers import AutoConfig, AutoModelForSequenceClassification, BertTokenizer

    torch.manual_seed(0)
    config = AutoConfig.for_model(
        kind, **SIZES, intermediate_size=128, initializer_range=0.1, id2label=labels, **options
    )
    model = AutoModelForSequenceClassification.from_config(config).eval()
    tokenizer = BertTokenizer(vocab={word: at for at, word in enumerate(WORDS)})
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return model, tokenizer


@pytest.mark.parametrize(
    ("kind", "options", "exact", "tolerance"),
    [
        ("deberta-v2", DEBERTA_V3, True, 1e-5),
        ("deberta-v2", DEBERTA_V3, False, 0.02),
        ("bert", {}, False, 1e-5),
    ],
)
def test_a_batch_gives_what_the_stock_model_gives_for_each_pair(tmp_path, kind, options, exact, tolerance):
    from app.local.entailer import Entailer

    model, tokenizer = save(tmp_path, kind, **options)
    relations = Entailer(str(tmp_path), exact=exact)(PAIRS)
    for pair, relation in zip(PAIRS, relations, strict=True):
        inputs = tokenizer(*pair, return_tensors="pt", split_special_tokens=True)
        assert relation[::-1] == pytest.approx(model(**inputs).logits[0].softmax(0).tolist(), abs=tolerance)


async def test_models_in_a_folder_judge_with_no_network(tmp_path, monkeypatch):
    save(tmp_path, "bert")
    attempts = []
    monkeypatch.setattr(socket.socket, "connect", lambda self, address: attempts.append(address))
    judge = LocalJudge(str(tmp_path), str(tmp_path))
    rubric = Rubric(
        type="fact",
        type_source="given",
        required_count=None,
        key_points=[KeyPoint(text="cache")],
        points_source="given",
    )
    findings = await judge.examine(Case(Question(text="Which?"), rubric, "a cache", "en"), Scope(), Trail())
    assert (findings.points[0].credit, attempts) == (1, [])
    await judge.aclose()


async def test_a_classifier_of_something_else_is_refused(tmp_path):
    save(tmp_path, "bert", labels={0: "negative", 1: "positive"})
    judge = LocalJudge(str(tmp_path), str(tmp_path))
    with pytest.raises(JudgeError, match="labels are not entailment"):
        await judge.load()
    await judge.aclose()
