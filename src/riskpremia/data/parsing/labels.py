"""What the words of a label or a title say about the numbers below it."""

import re

from riskpremia.data.maturities import bare_number, stated_years
from riskpremia.data.parsing.publishers import BUNDESBANK, Meaning, decode

NO_YIELD = re.compile(
    r"(?i)forward|(?<![a-z])(fwds?|tp|chg|diff|vol)(?![a-z])|spread|premi|break-?even|change(?!ing)"
    r"|inflation|return|(?<!last )price|factor|flag|expected|convexity|volatility|volume"
    r"|cpi|hicp|growth|unemploy|mortgage|^f_?\d\d?[my]$"
)
OTHER_CURVE = re.compile(r"(?i)(?<![a-z])(real|tips|linkers?|ois|swaps?|cds|corporate)(?![a-z])")
_PAR = re.compile(  # but not the French "publiés par la Banque", "taux par maturité"
    r"(?i)(?<![a-z])(par|cmt)(?![a-z]| (l[ae]s?|l|an|jour|mois|pays|maturité|échéance)\b)"
    r"|constant maturity"
)
_COMPOUNDING = re.compile(
    r"(?i)(semi[- ]?annual|annual|continuous)(?:ly)?[- ]compound"
    r"|compound(?:ed|ing)\W+(semi[- ]?annual|annual|continuous)"
)
_KIND = re.compile(
    r"(?i)(?<![a-z])(?:(?P<nominal>nominal)"
    r"|(?P<real>real(?![- _]time)|tips|linkers?|index(?:ed|[- _]linked)"
    r"|inflation[- _](?:indexed|protected|linked(?![- _]swap)))"
    r"|(?P<breakeven>break[- _]?evens?|bei|ils|zcis|inflation|(?:cpi|rpi|hicpx?)(?=.*swap))"
    r")(?![a-z])"
)
_ZERO = re.compile(r"(?i)zero|spot")


def is_maturity(label: str) -> bool:
    return bool(decode(label) or stated_years(label) or bare_number(label))


def stated_meaning(texts: list[str], *, anything: bool) -> Meaning | None:
    """From a column's name and other headings. With `anything`, no name rules a column out."""
    if coded := next(filter(None, map(decode, texts)), None):
        return coded
    text = " ".join(texts)
    if NO_YIELD.search(texts[0]) and not anything:
        return Meaning()
    years = next(filter(None, map(stated_years, texts)), None)
    if years is None:
        return None
    if "BBK01." in text:  # an older key, whose description tells the rest
        zero = re.search("Svensson", text) and not re.search(
            "(?i)(?<!zero.)(?<!null)[ck]o?upon", text
        )
        return Meaning(years, None, "zero" if zero else "par", "annual", BUNDESBANK)
    if re.search(r"(?i)discount", text):
        return Meaning(years, quote="zero", compounding="discount")
    return Meaning(years, quote=said_quote(text), compounding=said_compounding(text))


def said_kind(texts: list[str]) -> str | None:
    """Whether headings are of nominal yields, real yields or breakevens, if they say just one."""
    if coded := next(filter(None, map(decode, texts)), None):
        return coded.kind or ("nominal" if coded.publisher else None)
    said = {match.lastgroup for match in _KIND.finditer(" ".join(texts))}
    said -= {"real"} if "breakeven" in said else set()  # "TIPS breakeven"
    return said.pop() if len(said) == 1 else None


def without_kind(text: str) -> str:
    """A heading less the words of `said_kind`, some of which would rule it out as a yield."""
    return _KIND.sub("", text).strip(" _-")


def said_quote(text: str) -> str | None:
    return "zero" if _ZERO.search(text) else "par" if _PAR.search(text) else None


def said_compounding(text: str) -> str | None:
    said = {re.sub("[- ]", "", "".join(words)).lower() for words in _COMPOUNDING.findall(text)}
    return said.pop() if len(said) == 1 else None
