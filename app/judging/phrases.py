"""The sentences that code, and not a model, puts into a judgment."""

from app.judging.question import Language

_PHRASES: dict[str, dict[Language, str]] = {
    "no_answer": {"en": "No answer was given.", "zh": "没有作答。"},
    "no_answer_advice": {
        "en": "Say what you do know in your own words, even if it is only a part.",
        "zh": "请用自己的话说出你知道的内容，哪怕只是一部分。",
    },
    "not_found": {
        "en": "No credit: the judge's quotation is not in the answer. The judge said: {reason}",
        "zh": "不得分：评审引用的文字不在回答中。评审的理由：{reason}",
    },
    "repeated": {
        "en": "Not counted: this item was already credited. The judge said: {reason}",
        "zh": "不重复计分：这一项已经得过分。评审的理由：{reason}",
    },
    "disputed": {
        "en": "Not penalised, because the reference appears to be wrong: “{quote}” ({reason})",
        "zh": "参考答案可能有误，未扣分：“{quote}”（{reason}）",
    },
    "sum": {
        "en": "Earned {earned:g} of {maximum:g} for coverage and lost {lost:g} for wrong statements.",
        "zh": "要点得 {earned:g} 分（满分 {maximum:g} 分），错误陈述扣 {lost:g} 分。",
    },
    "off_topic": {
        "en": "Not read by the model: the answer is too far from the reference to be on the topic.",
        "zh": "回答与参考答案相差太远，判为偏题，未交给模型评审。",
    },
    "blend": {
        "en": "{share:.0%} of the score is the similarity to the reference, {cosine:.2f}.",
        "zh": "分数的 {share:.0%} 来自与参考答案的相似度（{cosine:.2f}）。",
    },
    "split": {
        "en": "The judges differed ({votes}), and the median counts. One said: {reason}",
        "zh": "评审意见不一（{votes}），取中位数。其中一位的理由：{reason}",
    },
    "improve": {
        "en": "Answer each part of the question precisely, and say why it is so.",
        "zh": "请准确回答题目的每个部分，并说明原因。",
    },
    "fix": {"en": "Check this statement again: “{quote}”.", "zh": "请重新核对这一说法：“{quote}”。"},
    "add": {"en": "Make this point clearly: “{point}”.", "zh": "请把这一点讲清楚：“{point}”。"},
    "more": {
        "en": "Give as many different items as the question asks for.",
        "zh": "请按题目要求的数量，给出互不相同的几项。",
    },
    "complete": {
        "en": "You covered what was asked; add a reason or an example to make it stronger still.",
        "zh": "要点已经答全，再补充原因或例子会更有说服力。",
    },
}
_EXCERPT = 160


def say(language: Language, phrase: str, **values: object) -> str:
    return _PHRASES[phrase][language].format(**values)


def join(language: Language, *sentences: str) -> str:
    return ("" if language == "zh" else " ").join(filter(None, map(str.strip, sentences)))


def excerpt(text: str) -> str:
    """The text as it fits inside a sentence of ours."""
    text = " ".join(text.split()).rstrip(".。;；,，")
    return text if len(text) <= _EXCERPT else text[: _EXCERPT - 1] + "…"
