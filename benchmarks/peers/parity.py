"""Given the same verdicts and logprobs, do we get RAGAS's and DeepEval's numbers? `make parity` runs it."""

import json
import re
import sys
import tempfile
from itertools import count

from benchmarks.peers import environment
from benchmarks.peers.scripted import cases
from tests.support.processes import serving
from tests.support.provider import Provider, mark, with_logprobs

CASES = list(cases())
TURNS = count()
SIGNALS = ["faithfulness", "context_recall", "answer_relevancy"]
# RAGAS rounds its F1 to two places, and we round everything to four.
TOLERANCE = {"factual_f1": 0.00505, **dict.fromkeys([*SIGNALS, "g_eval"], 0.0001)}


def case_in(asked):
    return CASES[int(re.search(r"\bc(\d+)x\dy\b", asked.text)[1])]


def weighted_mark(asked):
    case = case_in(asked)
    return with_logprobs(
        mark(int(max(case["shares"], key=case["shares"].get)), case["answer"]), case["shares"]
    )


def guesses(asked):
    case = case_in(asked)
    return {"reason": "Read.", "evasive": case["evasive"], "questions": case["guesses"]}


def for_peers(asked):
    if asked.body.get("logprobs"):
        return weighted_mark(asked)
    # A RAGAS prompt ends with its input, as JSON.
    given, _ = json.JSONDecoder().raw_decode(
        asked.text[asked.text.index("{", asked.text.lower().rindex("input:")) :]
    )
    if "statements" in given:
        return {
            "statements": [
                {"statement": s, "reason": "Read.", "verdict": int(s in given["context"])}
                for s in given["statements"]
            ]
        }
    if "context" in given:
        made = given["answer"].split(" and ")
        return {
            "classifications": [
                {"statement": s, "reason": "Read.", "attributed": int(s in given["context"])} for s in made
            ]
        }
    if "atomicity" in given:
        return {"claims": given["response"].split(" and ")}
    if "question" in given:
        return {"statements": given["answer"].split(" and ")}
    case = case_in(asked)
    return {"question": case["guesses"][next(TURNS) % 3], "noncommittal": int(case["evasive"])}


def our_numbers(service, case):
    body = {key: case[key] for key in ("question", "answer", "contexts")} | {
        "reference_answer": case["reference"],
        "type": "fact",
    }
    f1 = service.post("/v1/judgments", json=body | {"policy": "factual_f1", "signals": SIGNALS}).json()
    g_eval = service.post("/v1/judgments", json=body | {"policy": "g_eval"}).json()
    return f1["signals"] | {"factual_f1": f1["score"], "g_eval": (g_eval["score"] - 1) / 4}


def main(python):
    with Provider() as provider, tempfile.TemporaryDirectory() as folder:
        provider.on("unknown", for_peers)
        provider.on("g_eval", weighted_mark)
        provider.on("guess_questions", guesses)
        theirs = environment.run(python, "their_numbers", provider.url)
        with serving(
            database_url=f"sqlite:///{folder}/judge.db", **provider.settings, **provider.embedding_settings
        ) as service:
            ours = [our_numbers(service, case) for case in CASES]
    agree = True
    for name, tolerance in TOLERANCE.items():
        gap = max(abs(one[name] - other[name]) for one, other in zip(ours, theirs, strict=True))
        print(
            f"{name:<18} largest difference {gap:.5f}, over {len({each[name] for each in ours})} distinct values"
        )
        agree &= gap <= tolerance
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
