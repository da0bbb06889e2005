"""Dates as programs and languages spell them, rewritten to what the parser reads."""

import re
from functools import cache

import pandas as pd

from graphdb_app.sources.tables.words import phrases, plain_words, word_list

_REWRITES = (
    ("[\u00a0\u202f]", " "),
    (r"(?i)^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? +", ""),
    (
        r"^[^\s0-9]{2,4} +([0-9]+[./][0-9]+[./])",
        r"\1",
    ),
    (r"([0-9])(?:st|nd|rd|th)\b", r"\1"),
    # JavaScript's way. The parser would take GMT+0100 for an hour behind.
    (r" ?(?:GMT|UTC)([+-][0-9:]+)(?: \(.*\))?$", r" \1"),
    (r"(?i) (?:a\. ?m\.|vorm\.|da manhã)$", " AM"),
    (r"(?i) (?:p\. ?m\.|nachm\.|da tarde)$", " PM"),
)
_DAY_AND_MONTH = r"^([0-9]{1,2})\.?(?: de |[ /.-])([^\s0-9/.-]{3,10})\.?(?: de |[ /.-])([0-9]{2,4})"


def respelled(text: pd.Series) -> pd.Series:
    """Without weekdays and ordinals, and with English months."""
    for old, new in _REWRITES:
        text = text.str.replace(old, new, regex=True)
    named = text[text.str.match(_DAY_AND_MONTH)]
    if named.empty:
        return text
    english = named.str.replace(_DAY_AND_MONTH, _in_english, regex=True)
    return english.reindex(text.index).fillna(text).rename(text.name)


def _in_english(found: re.Match[str]) -> str:
    return f"{found[1]} {_month(found[2])} {found[3]}"


@cache
def _month(word: str) -> str:
    starts = word_list("dates").items()
    return next((month for month, each in starts if plain_words(word).startswith(tuple(phrases(each)))), word)
