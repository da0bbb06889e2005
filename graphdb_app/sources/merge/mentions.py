"""Where a text names a person, when names and addresses can only be tested, not listed."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from graphdb_app.sources.merge.names import words

Span = tuple[int, int]
ADDRESS = re.compile(r"(?<![\w.+%-])\w[\w.+%'-]{0,63}@[\w-]+(?:\.[\w-]+)+")
WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f]|(?<=\w)['’](?![sS]\b)(?=\w))+")
"""`O'Quill` is one word, and `Quill's` is `Quill` and more."""
WITHIN_A_NAME = re.compile(r"[\s,._()\-]+")
UNSPACED = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]{3,}")
"""Chinese, Japanese and Korean names stand in a sentence without spaces."""
LONGEST_NAME = 6
"""In words; or in characters, where there are no spaces."""


def replaced(text: str, is_address: Callable[[str], bool], is_name: Callable[[str], bool], by: str) -> str:
    """The text with `by` for each such address, in lower case, and each such full name, as a `short_key`."""
    if "@" in text:
        text = ADDRESS.sub(lambda found: by if is_address(found[0].lower()) else found[0], text)
    pieces, done = [], 0
    for start, end in sorted(span for span, key in _possible_names(text) if is_name(key)):
        if start >= done:
            pieces += [text[done:start], by]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _possible_names(text: str) -> Iterator[tuple[Span, str]]:
    found = list(WORD.finditer(text))
    plain = [_plain(each[0]) for each in found]
    for first in range(len(found) - 1):
        for last in range(first + 1, min(first + LONGEST_NAME, len(found))):
            if not WITHIN_A_NAME.fullmatch(text, found[last - 1].end(), found[last].start()):
                break
            parts = plain[first : last + 1]
            if len(parts[0]) > 1 < len(parts[-1]):  # initials between two full words do not count
                parts = [word for word in parts if len(word) > 1 or not word.isalpha()]
            yield (found[first].start(), found[last].end()), " ".join(sorted(parts))
    for run in () if text.isascii() else UNSPACED.finditer(text):
        for start in range(run.start(), run.end() - 2):
            for end in range(start + 3, min(start + LONGEST_NAME, run.end()) + 1):
                name = text[start:end]
                yield (start, end), _plain(name)
                for cut in range(1, len(name)):
                    yield (start, end), " ".join(sorted([_plain(name[:cut]), _plain(name[cut:])]))


@lru_cache(maxsize=2**16)
def _plain(word: str) -> str:
    return "".join(words(word))
