"""What a column's name suggests about its role in a regression."""

import re
from collections.abc import Collection

# Patterns match a whole name, or a word in it, in lower case. The first that matches applies.
_ROLE_SCORES = [
    (10.0, r"y|outcome|target|response|depvar"),
    (-3.0, r"age|agesq|female|male|sex|gender|black|white|hisp\w*|married|tenure|size|pop\w*"),
    (-3.0, r"(f|m|fath|moth|hus|wife)?educ\w*|exper\w*|south|urban|north\w*|west|east"),
    (4.0, r"(hr|hourly|avg)?(wages?|salary|sal|earn\w*)|pay"),
    (3.0, r"\w*gpa|grade|(math|read|test)\d*|\w*scores?|vote\w?|b(irth)?_?w(eigh|gh)?t"),
    (3.0, r"output|prod(uction)?|yield|\w+_exp|expend\w*|spending|cons(umption)?|sav(ings?)?"),
    (3.0, r"crimes?|crm\w*|murders?|mrd\w*|fatal\w*|deaths?|mortality|surviv\w*|durat\w*"),
    (2.5, r"(r|sale_?)?price|rent|fare|sleep|demand|quantity|approved?|default\w*|mpg"),
    (1.5, r"sales|revenue|profits?|cost|returns?|growth|inf(l|lation)?|invest\w*|kids|children"),
    (0.5, r"inc(ome)?|faminc|gdp\w*|hours|employ\w*"),
]
_ROLE_PATTERNS = [(score, re.compile(pattern)) for score, pattern in _ROLE_SCORES]
_LOG_PREFIX = re.compile(r"(?i)l(?:n|og)?_?(?=\w{3})")
_TRANSFORM_SUFFIX = re.compile(r"(?i)_?(sq|2|_\d)$")
_MODIFIED_WORD_WEIGHT = 0.5  # `total_wage` is weaker evidence than `wage`


def score_outcome_name(name: str) -> float:
    """Return a score for `name` that is positive for a usual outcome and negative for a control."""
    folded = name.casefold()
    stem = folded[match.end() :] if (match := _LOG_PREFIX.match(folded)) else folded
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    for texts, weight in (([folded, stem], 1.0), (map(str.casefold, words), _MODIFIED_WORD_WEIGHT)):
        candidates = [text for text in texts if weight == 1 or len(text) > 1]
        for score, pattern in _ROLE_PATTERNS:
            if any(map(pattern.fullmatch, candidates)):
                return weight * score
    return 0.0


def find_base_name(name: str, names: Collection[str]) -> str | None:
    """Return the one of `names` that `name` is named as the log, square or lag of, or None."""
    stems = [_TRANSFORM_SUFFIX.sub("", name), re.sub(r"^(?i:log|ln|l)_?", "", name)]
    stems.append(name.removeprefix("l"))
    return next((stem for stem in stems if stem != name and stem in names), None)
