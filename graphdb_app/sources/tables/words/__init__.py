"""The word lists in this folder, and how a header or a cell is compared with them."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any


@cache
def word_list(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__name__).joinpath(f"{name}.toml").read_text("utf-8"))


def phrases(listed: str) -> list[str]:
    """A list is written as one text, with commas or line ends between its phrases."""
    return [phrase for each in re.split(r"[,\n]", listed) if (phrase := each.strip())]


@lru_cache(maxsize=2**14)
def plain_words(text: str) -> str:
    """`dateDeNaissance` and `Date de naissance` are `date de naissance`; accents and punctuation go."""
    text = "".join(each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold()))


@cache
def pattern(file: str, *keys: str) -> re.Pattern[str]:
    """Finds any phrase of a list in `plain_words`. `*` stands for any letters, and spaces may be missing."""
    listed: Any = word_list(file)
    for key in keys:
        listed = listed[key]
    each = (
        r"\w*".join(" ?".join(plain_words(part).split()) for part in phrase.split("*"))
        for phrase in phrases(listed)
    )
    return re.compile(rf"\b(?:{'|'.join(each)})\b")
