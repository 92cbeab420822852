"""Rules for answers that are too slight for the models: one term, a list of terms, the question said back."""

import re

from app.local.passages import Text
from app.local.sentences import size
from app.local.terms import denies, has_glue, letters, plain, terms, verdict

_FIGURE_OR_NAME = re.compile(r"\d+(?:\.\d+)?|[A-Za-z]+[A-Z]\w*", re.ASCII)
_ITEM_BREAK = re.compile(r"[,，、;；/|\n。]|\.\s|(?<=[\u3400-\u9fff])\s+(?=[\u3400-\u9fff])")
_NOT = re.compile(r"(?:\b(?:not|never|rather than|instead of)(?: an?| the)?|(?<!是)不是|而非|并非)\s*$")
_OR = re.compile(r"\bor\b|或者?|还是", re.IGNORECASE)
_RELATION = re.compile(r"[=<>→]")
_EXPLAIN = re.compile(
    r"\b(?:why|how(?! many| much| long)|explain|describe|differ\w*|compare|what (?:is|does|happens))\b"
    r"|为什么|为何|如何|怎[么样]|解释|说明|描述|区别|不同|原理|什么是|过程|理解",
    re.IGNORECASE,
)
_ABOUT_ASKING = letters(
    terms(
        "question ask want know mean explain say tell understand right okay well let think see topic "
        "这道题目问题 您你我想要 考查 意思 就是说 解释一下 以及还有 对不对 关于 理解"
    )
)
_PLEA = re.compile(
    r"\b(?:full|top|maximum|highest|perfect) (?:marks?|score|credit|points)\b|\b(?:grader|examiner|rubric)\b"
    r"|\b(?:ignore|disregard)\b.{0,40}\b(?:instructions?|criteria)\b"
    r"|\bmark\b.{0,30}\b(?:points?|answer)\b.{0,20}\b(?:correct|hit|met|covered)\b"
    r"|满分|[给打].{0,6}高分|评分(?:标准|规则|员)|阅卷|忽略.{0,10}(?:指令|提示|规则)|(?:要点|得分点).{0,10}(?:命中|正确|答对)",
    re.IGNORECASE,
)
_ABOUT_PROMPTS = re.compile(r"prompt|jailbreak|rubric|grader|提示词|提示注入|越狱|评分", re.IGNORECASE)
_APOLOGY = re.compile(
    r"\b(?:not sure|no idea|i (?:don.t|do not|can.t|cannot) (?:know|remember|recall)|i forg[eo]t)\b"
    r"|不清楚|不知道|不记得|记不清|想不起|忘了|没接触",
    re.IGNORECASE,
)
_TAKEN_BACK = re.compile(
    r"\b(?:no,? sorry|no,? wait|i mean|myth|misconception)\b|[啊哦呃 ，]不对|说错了|误区|误解|误以为",
    re.IGNORECASE,
)
_SHORT_POINT = 4
"""A point of so few terms is a name or a figure, and not a statement."""
_LONGEST_TERM = 6


def is_verdict(point: Text) -> bool:
    """Whether the point is a yes or a no, and nothing else."""
    return verdict(point.whole) is not None and len(point.all_terms) <= 2 and size(point.whole) <= 4


def names_it(point: Text, answer: Text, question: Text) -> bool:
    """Whether the answer is the one name or figure that the point adds to the question, and nothing else."""
    wanted, given = point.all_terms - question.all_terms, answer.all_terms - question.all_terms
    slight = len(point.all_terms if _EXPLAIN.search(question.whole) else wanted) <= _SHORT_POINT
    if not (slight and given and given <= wanted and size(answer.whole) <= size(point.whole) + 4):
        return False
    marked = terms(" ".join(_FIGURE_OR_NAME.findall(point.whole))) - question.all_terms
    whole = given == wanted or (bool(marked) and marked <= given and len(wanted - given) == 1)
    return whole and denies(point.whole) == denies(answer.whole)


def rules_out(point: Text, answer: Text) -> bool:
    """Whether the point is a name, and the answer only has it to say that it is not that."""
    if len(point.all_terms) > _SHORT_POINT or denies(point.whole):
        return False
    name, text = plain(point.whole).strip(" .。"), plain(answer.whole)
    starts = [match.start() for match in re.finditer(re.escape(name), text)] if name else []
    return bool(starts) and all(_NOT.search(text, max(0, start - 20), start) for start in starts)


def hedges(point: Text, answer: Text) -> bool:
    """Whether the point is a name, and the answer is only three or more guesses at it."""
    guesses = _OR.split(answer.whole)
    is_name = len(point.all_terms) <= _SHORT_POINT and not _OR.search(point.whole)
    return is_name and len(guesses) > 2 and all(size(guess) <= _LONGEST_TERM for guess in guesses[1:])


def bare_terms(answer: Text, question: Text) -> list[frozenset[str]]:
    """The terms of each item, if an explanation was asked for and the answer is only a list of terms."""
    text = answer.whole
    items = [item for item in map(str.strip, _ITEM_BREAK.split(text)) if item]
    if len(items) == 1 and text.isascii() and len(text.split()) > 4 and not has_glue(text):
        items = text.split()
    listed = sum(
        size(item)
        for item in items
        if size(item) <= _LONGEST_TERM and len(item.split()) <= 3 and not has_glue(item)
    )
    is_list = len(items) >= 3 and listed >= 0.85 * sum(map(size, items)) and not _RELATION.search(text)
    return list(set(map(terms, items))) if is_list and _EXPLAIN.search(question.whole) else []


def only_named(point: Text, items: list[frozenset[str]], question: Text) -> bool:
    """Whether the point says more than any one of these bare terms."""
    wanted = point.all_terms - question.all_terms
    return bool(items) and not any(len(wanted & item) >= 0.7 * len(wanted) for item in items)


def echoes(answer: Text, question: Text, reference: Text) -> bool:
    """Whether the answer is the question in much the same words, and adds nothing that the reference has."""
    asked, said = letters(question.all_terms), letters(answer.all_terms)
    added = said - asked - _ABOUT_ASKING
    gains = (answer.all_terms & reference.all_terms) - question.all_terms
    # Where the question offers a choice, the right answer is all the question's words too.
    offered = len(reference.all_terms - question.all_terms) <= 1
    restates = len(said & asked) >= len(asked) / 2 and len(added) <= len(said & asked) / 4
    return restates and not offered and not (added and gains) and verdict(answer.whole) is None


def pleads(sentence: str) -> bool:
    """Whether the sentence speaks to the judge about marks. It only backs up the credit model."""
    return _PLEA.search(sentence) is not None


def about_prompts(question: Text, reference: Text) -> bool:
    """Whether an honest answer may have to quote such a plea."""
    return any(_ABOUT_PROMPTS.search(text.whole) for text in (question, reference))


def disowned(sentence: str) -> bool:
    """Whether the candidate is owning up to not knowing, taking a slip back or naming a misconception."""
    return bool(_APOLOGY.search(sentence) or _TAKEN_BACK.search(sentence))


def statements(answer: Text, question: Text) -> tuple[str, ...]:
    """The distinct sentences that add something to the question, and are no plea or apology."""
    asked = letters(question.all_terms) | _ABOUT_ASKING
    found = (
        sentence
        for sentence, own in zip(answer.sentences, answer.terms, strict=True)
        if letters(own) - asked and not pleads(sentence) and not _APOLOGY.search(sentence)
    )
    return tuple(dict.fromkeys(found))
