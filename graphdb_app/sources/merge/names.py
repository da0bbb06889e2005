"""Comparing the names and addresses of people."""

import re
import unicodedata

import pandas as pd

ADDRESS = r"[^\s@<>,;]+@[^\s@<>,;]+\.[^\s@<>,;]+"
NOBODY = (
    r"\(?(?:unassigned|not assigned|no (?:one|assignee|manager|owner)|nobody|vacant|vacancy|open (?:position|role)"
    r"|to be (?:hired|decided|determined|assigned|confirmed)|board(?: of directors)?|(?:deleted|former|unknown) user"
    r"|anonymous|undisclosed.recipients:?)\)?|.*\[bot\]|(?:no-?reply|do-?not-?reply|mailer-daemon|postmaster)@.*"
)
"""Placeholders and machines. Short words such as `none` and `TBD` are not here, since they may be ids."""
BETWEEN_WORDS = r"[\s,._()\-]+"
_UNSPACED = re.compile("[\u3040-\u30ff\u4e00-\u9fff\uac00-\ud7a3]{3,}")


def addresses(text: pd.Series) -> pd.Series:
    """The lower-case address in `a@b.org` or `Ann <a@b.org>`, for the cells that have one."""
    text = text[text.str.contains("@", regex=False)].str.lower()
    text = text.str.replace(r"^(?:[^<]*<|mailto:)|>$", "", regex=True)
    return text[text.str.fullmatch(ADDRESS)]


def words(name: str) -> list[str]:
    """Without case, accents or punctuation."""
    if not name.isascii():
        name = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", name))
    return [word for word in re.split(BETWEEN_WORDS, re.sub("['’]", "", name.casefold())) if word]


def name_key(name: str) -> str:
    """`Oduya, Nils` and `nils oduya` have one key."""
    return " ".join(sorted(words(name)))


def short_key(name: str) -> str:
    """The key without middle initials, where two words remain."""
    full = [word for word in words(name) if len(word) > 1 or not word.isalpha()]
    return " ".join(sorted(full)) if len(full) > 1 else name_key(name)


def initials(name: str) -> frozenset[str]:
    return frozenset(word for word in words(name) if len(word) == 1 and word.isalpha())


def is_full_name(name: str) -> bool:
    """Two words that are more than initials; or three characters of a script that writes names without spaces."""
    spelled_out = [word for word in words(name) if len(word) > 1 and not word.isdigit()]
    return "@" not in name and (len(spelled_out) > 1 or bool(_UNSPACED.fullmatch(name.replace(" ", ""))))
