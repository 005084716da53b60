"""What the code's own text asks of its caller, where the same code without that would be a slip."""

import re

from ridgecheck.reading.names import words

_CENTRED = r"(cent(e?red)|standardi[sz]ed|z-?scored|de-?meaned|(zero|0)[- ]mean|mean[- ](zero|0))"
_BEFOREHAND = r"(assum\w+|expect\w+|requires?|already|must be|should be|caller|pre-?(?=cent|stand))"


def asks_for_centring(name: str, text: str) -> bool:
    """Of the parameter that takes X."""
    is_named = re.search(rf"{_CENTRED}|\b(std|scaled|xc)\b", words(name))
    is_demanded = re.search(rf"\b{_BEFOREHAND}[^.\n]{{0,40}}{_CENTRED}", text, re.I)
    return bool(is_named or is_demanded or re.search(_CENTRED, _description(name, text), re.I))


def asks_for_a_matrix(name: str, text: str) -> bool:
    """Of the parameter that takes the penalty."""
    kind = r"(^\W*|\b(penalty|regulari[sz]ation|[tT]ikhonov|precision|square) )matrix"
    square = rf"{kind}|[(\[](?P<side>\w+), ?(?P=side)[)\]]|\b(?P<p>\w) ?x ?(?P=p)\b"
    by_default = rf"\b{name} ?= ?\w+\.(zeros\(\(|eye\()"
    return bool(
        re.search("mat(rix)?$", words(name))
        or re.search(square, _description(name, text))
        or re.search(by_default, text)
    )


def logarithm_asked_for(name: str, text: str) -> str:
    """The NumPy function that gives what the penalty's parameter takes; "" if none does."""
    own = rf"\(?(self\.)?{name}\b"
    if re.search(rf"(?<![\w.])10\.?0? ?\*\* ?{own}|pow(er)?\(10\.?0?, ?{own}", text):
        return "log10"
    return "log" * bool(re.search(rf"\bexp\({own}\)", text))


def places_asked_for(text: str) -> list[str]:
    """Where a column of ones may go: in either place, unless it names just one."""
    names = {"first": "first|leading|0th|prepend", "last": "last|trailing|final|append"}
    ones = r"(ones|1s|1's|bias|intercept|constant)"
    named = [
        place
        for place, name in names.items()
        if re.search(rf"(?=.*\b({name})\w*\W+(\w+\W+){{0,2}}col)(?=.*\b{ones})", _prose(text), re.I)
    ]
    return named or list(names)


def offers_many_targets(name: str, text: str) -> bool:
    """Of the parameter that takes y."""
    shape = r"[(\[]\w+, ?(?!1\b)\w+[)\]]"
    many = r"(multi(ple)?[- ]?|\bn_)(output|target|response)"
    return bool(re.search(shape, _description(name, text)) or re.search(many, _prose(text), re.I))


def _prose(text: str) -> str:
    return "\n".join(each[1] for each in re.findall(r"(?s)(\"{3}|'{3})(.*?)\1", text))


def _description(name: str, text: str) -> str:
    """What a docstring's list of parameters says of one."""
    opening = rf"^[ \t#*-]*(:param |@param )?{re.escape(name)}\b ?(:|--?|(?=\())"
    entry = opening + r"(?P<words>.*(\n +[^\s:]+ [^\s:(][^:\n]*$)?)"  # perhaps on a second line
    return " ".join(each["words"] for each in re.finditer(entry, _prose(text), re.M))
