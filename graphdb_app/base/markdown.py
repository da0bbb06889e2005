"""Users' text in Markdown, where it must stay text."""

import re

_INVISIBLE = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
_MARKUP = re.compile(
    r"""[\\`*\[\]<>|~$]
      | (?<![^\W_])_ | _(?![^\W_])      # inside a word, as in file_name.py, it is no emphasis
      | &(?=\#?\w+;)                    # an entity
      | :(?=//) | (?<=www)\.            # what would become a link
      | ^[\#+=-]                        # a heading, a list or a rule
    """,
    re.VERBOSE | re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)](?: |$))")


def escaped(text: str) -> str:
    """On one line, and with no more backslashes than it takes: a digest is also read as plain text."""
    line = _INVISIBLE.sub(" ", text).strip()
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", line))
