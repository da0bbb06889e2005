"""Jira writes its headers in the language of whoever exports."""

import re
from functools import cache

from graphdb_app.sources.io.grid import folded
from graphdb_app.sources.tables.words import pattern, phrases, plain_words, word_list


@cache
def translations() -> dict[str, str]:
    """The English for each header, by its folded spelling."""
    listed = word_list("jira")["headers"]
    return {folded(word): english for english, words in listed.items() for word in (english, *phrases(words))}


def in_english(header: str) -> str:
    if found := re.fullmatch(r"(.+?) ?\((.+)\)", header):
        for english in word_list("jira")["before_brackets"]:
            if pattern("jira", "before_brackets", english).search(plain_words(found[1])):
                inner = (
                    translations().get(folded(found[2]), found[2]) if english == "Custom field" else found[2]
                )
                return f"{english} ({inner})"
    return translations().get(folded(header), header)
