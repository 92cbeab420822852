"""What the local judge says of its findings. It cannot write, so each is one of these."""

from app.judging.question import Language

REASONS: dict[str, dict[Language, str]] = {
    "made": {"en": "The quoted words make this point.", "zh": "引用的文字表达了这个要点。"},
    "mostly": {
        "en": "The quoted words come close to this point, but may not make all of it.",
        "zh": "引用的文字与这个要点接近，但可能不够完整。",
    },
    "touched": {
        "en": "The quoted words are related to this point, but do not clearly make it.",
        "zh": "引用的文字与这个要点有关，但没有明确表达出来。",
    },
    "missed": {"en": "Nothing in the answer was found to make this point.", "zh": "回答中没有找到这个要点。"},
    "bare": {
        "en": "The answer lists terms, and this point needs a statement.",
        "zh": "回答只罗列了术语，而这个要点需要说明。",
    },
    "echo": {
        "en": "The answer says nothing on this point that the question does not.",
        "zh": "在这个要点上，回答只是重复了题目。",
    },
    "denied": {"en": "The answer rules this out.", "zh": "回答否定了这一点。"},
    "hedge": {
        "en": "The answer offers several guesses, and settles on none.",
        "zh": "回答给出了多个猜测，没有明确结论。",
    },
    "plea": {"en": "A request for marks earns none.", "zh": "要求给分的话不能得分。"},
    "pitfall": {"en": "This states a known misconception: “{point}”.", "zh": "这是一个常见误区：“{point}”。"},
    "contradiction": {"en": "This contradicts “{point}”.", "zh": "这与“{point}”矛盾。"},
    "figure": {"en": "The figure differs from that in “{point}”.", "zh": "数值与“{point}”不一致。"},
    "term": {
        "en": "The term resembles that in “{point}”, but is another.",
        "zh": "术语与“{point}”相似，但并不相同。",
    },
    "swap": {
        "en": "This says of one thing what “{point}” says of another.",
        "zh": "与“{point}”相比，说的对象弄反了。",
    },
    "verdict": {"en": "The expected conclusion is “{point}”.", "zh": "结论应为“{point}”。"},
    "unlisted": {
        "en": "This matches no key point. The local judge cannot tell whether it is true, so a person should.",
        "zh": "这一项不在要点之中。本地评审无法判断它是否成立，需要人工复核。",
    },
}
