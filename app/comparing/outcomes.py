"""Finding where an analysis of X and Y says which of them is better."""

import re

_SENTENCE_END = re.compile(r"(?<=[。！？\n])|(?<=[.!?])(?=\s)")
_MARKUP = re.compile(r"[*`\"“”]")
# Chinese has no spaces, so a label is set off by anything that is not part of a Latin word.
_LABEL = r"(?<![A-Za-z0-9_])(?-i:[XY])(?![A-Za-z0-9_])"
_ONE = (
    rf"(?:{_LABEL}|\b(?:answer|response) (?-i:[AB12])\b|\bthe (?:former|latter|first|second|other)\b"
    r"|\b(?:this|that|the|crowd|candidate's) (?:answer|response|candidate)\b"
    r"|前者|后者|(?:第[一二]|另一)[份个]|回答 ?[AB12甲乙])"
)
_BEST = r"best(?![ -](?:case|practice|effort))"
_RANKED = (
    rf"(?:better|{_BEST}|worse|stronger|strongest|weaker|superior|inferior|preferable|preferred|winning)"
)
# What an answer is reported to say is its content, not a verdict on it: "X says that a heap is better".
_REPORTS = r"(?:says?|claims?|states?|notes?|argues?|explains?|mentions?|calls?|that|why|which|when)\b"
_SOON = rf"(?:'s|,)?(?: (?!{_REPORTS})[\w'-]+,?){{0,5}} "
_SOON_ZH = r"(?:(?!认为|指出|提到|声称|说|称)[^。；\n]){0,14}"

_GIVEAWAYS = re.compile(
    "|".join(
        (
            rf"{_ONE}{_SOON}(?:{_RANKED}|wins?|won|loses|lost|beats|out(?:perform|do|class|shine)\w*|prevails)\b",
            rf"{_ONE}{_SOON}(?:the (?:edge|advantage|upper hand)|ahead|on top|edges out|surpasses)\b",
            rf"{_ONE} is (?:\w+ )?(?:the )?(?:more|less)\b",
            rf"\b{_RANKED} (?:answer|response|overall|of the two|(?:one|choice) is {_ONE})",
            rf"\b(?:than|prefer|choose|pick|favou?rs?|go with|goes to|as good as) (?:answer |response )?{_ONE}",
            rf"\b(?:overall|on balance|in (?:conclusion|summary))\b.{{0,60}}\b(?:{_RANKED}|more|less)\b",
            r"\b(?:winner|loser|verdict|a tie|equally good|evenly matched)\b|\[\[(?:[XYAB]|tie)\]\]",
            rf"{_ONE}{_SOON_ZH}(?:[更较](?:为|加)?[好优佳差弱强胜]|最[好佳]|优于|好于|强于|劣于|不如|不及|逊|胜[出过]|[获略完]胜|占优|落败)",
            rf"{_ONE} ?(?:的回答)?(?:明显|显然)?更(?![新改换])|(?:比|选择?|倾向于?) ?(?:回答)? ?{_ONE}",
            r"(?:综上|总体|整体|总的来)[^。\n]{0,30}更|更[好优佳]的(?:回答|答案|是)|胜者|获胜|赢家|平局|不相上下|难分高下",
        )
    ),
    re.IGNORECASE,
)


def gives_outcome_away(analysis: str) -> bool:
    return any(map(_tells, _SENTENCE_END.split(analysis)))


def without_outcome(analysis: str) -> str:
    """The analysis less the sentences that give the outcome away: for what a model's rewrite leaves in."""
    return "".join(part for part in _SENTENCE_END.split(analysis) if not _tells(part)).strip()


def _tells(sentence: str) -> bool:
    return bool(_GIVEAWAYS.search(_MARKUP.sub("", sentence)))
