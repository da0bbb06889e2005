"""People's names inside the names of teams, projects and other things, hidden for a page about groups."""

import re
import unicodedata
from dataclasses import replace

import pandas as pd

from graphdb_app.graph.core import PERSON, Graph

MASK = "[person]"
GROUP_COLUMNS = ("team", "department")
_WORD = re.compile(r"[^\W\d_]+")
_SPELLED_OUT = re.compile(rf"{re.escape(MASK)}(?:[\s,._'’-]+(?:\w\b\.?\s*)?{re.escape(MASK)})+")
_ADDRESS = re.compile(r"[\w.+'-]+@[\w-]+(?:\.[\w-]+)+")


def masked(graph: Graph) -> Graph:
    """Any word of a person's name goes, in any letter case: to hide too much is the lesser fault here."""
    people, nodes = graph.labelled(PERSON), graph.nodes
    # Of an id that stands for a name, such as github:ada or ada@example.com, only the personal part.
    names = nodes["name"][people].str.replace(r"^[a-z]+:|@.*", "", regex=True)
    words = {_folded(word) for name in names for word in _WORD.findall(name) if len(word) > 1}

    def mask(text: str) -> str:
        text = _WORD.sub(
            lambda word: MASK if _folded(word[0]) in words else word[0], _ADDRESS.sub("\0", text)
        )
        return _SPELLED_OUT.sub(MASK, text.replace("\0", MASK))

    columns = [name for name in GROUP_COLUMNS if name in nodes]
    firsts = {name: nodes[name].explode().astype("str").groupby(level=0).first() for name in columns}
    # A value that is a team's id is not shown: the team's name is.
    teams = nodes["id"][graph.labelled("Team")]
    shown = pd.concat([nodes["name"][~people], *(each[~each.isin(teams)] for each in firsts.values())])
    texts = shown.dropna().drop_duplicates().sort_values()
    new = pd.Series(texts.map(mask).array, texts.array, dtype="str").loc[lambda each: each != each.index]
    if new.empty:
        return graph
    # Two teams must not become one by losing their names.
    new = new.mask(new.duplicated(keep=False), new + " " + (new.groupby(new).cumcount() + 1).astype("str"))
    changed = {
        name: each.mask(~each.isin(teams), each.map(new).fillna(each)) for name, each in firsts.items()
    }
    changed["name"] = nodes["name"].mask(~people, nodes["name"].map(new).fillna(nodes["name"]))
    return replace(graph, nodes=nodes.assign(**changed))


def _folded(word: str) -> str:
    return "".join(
        each for each in unicodedata.normalize("NFKD", word.casefold()) if not unicodedata.combining(each)
    )
