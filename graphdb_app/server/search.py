"""Finding things by name, whatever the case, the accents, the apostrophes and the order of the words."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.arrays import Bools
from graphdb_app.facts.core import Facts
from graphdb_app.facts.presence import absences
from graphdb_app.graph.core import PERSON

KINDS = {PERSON: "person", "Project": "project", "Skill": "skill", "Task": "task"}
ORDER = ("person", "project", "skill", "folder", "file", "task")
COLUMNS = ["kind", "id", "name", "detail"]
LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "\u0131": "i", "æ": "ae", "œ": "oe", "ß": "ss", "þ": "th"}
"""Those that Unicode does not take for a plain letter with an accent."""


def search(facts: Facts, text: str, top: int) -> pd.DataFrame:
    """Whole names come first, then those in which each word starts a word, then by kind and by how well connected."""
    index = entries(facts)
    words = _folded(pd.Series([text], dtype="str"))[0].split()
    found = index["words"][: None if words else 0]
    for word in sorted(words, key=len, reverse=True):
        found = found[found.str.contains(word, regex=False)]
    starting = np.all([found.str.contains(f" {word}", regex=False) for word in words], axis=0)
    whole = found.str.startswith(f" {' '.join(words)} \n").to_numpy(bool)
    order = np.argsort(-(2 * whole + starting), kind="stable")
    if 0 < top < len(order):
        notes.note(f"Showing {top:,} of {len(order):,} matches.")
    rows = index[COLUMNS].take(found.index[order[: top or None]]).reset_index(drop=True)
    rows.attrs["matches"] = len(order)
    return rows


def having(rows: pd.DataFrame, text: str) -> Bools:
    """Which rows have, somewhere in their cells, all the words of any of the text's parts between commas."""
    cells = _folded(pd.Series("", rows.index, dtype="str").str.cat(rows.astype("str"), sep=" ", na_rep=""))
    found = np.zeros(len(rows), bool)
    for words in filter(None, _folded(pd.Series(text.split(","), dtype="str")).str.split()):
        found |= np.all([cells.str.contains(word, regex=False) for word in words], axis=0)
    return found


def entries(facts: Facts) -> pd.DataFrame:
    """All that can be found. `id` is what a question takes for it."""
    return facts.once("search", lambda: _entries(facts))


def _entries(facts: Facts) -> pd.DataFrame:
    graph = facts.graph
    nodes = graph.nodes.reindex(columns=["label", "id", "name", "team", "status"])
    is_person = graph.labelled(PERSON)
    teams = nodes[graph.labelled("Team")].set_index("id")["name"]
    team = nodes["team"][is_person].explode().astype("str").groupby(level=0).first()
    absent = nodes["id"][is_person].map(absences(facts.work)).astype("str")
    about_people = absent.fillna(team.map(teams).astype("str")).fillna(team)
    about_tasks = nodes["id"] + (", " + nodes["status"].astype("str")).fillna("")
    named = nodes[["id", "name"]].assign(
        kind=nodes["label"].map(KINDS).astype("str"),
        detail=about_tasks.where(graph.labelled("Task"), about_people.reindex(nodes.index)),
        ties=np.bincount(np.concatenate([graph.source, graph.target]), minlength=graph.size),
    )
    index = pd.concat([named.dropna(subset="kind"), _paths(facts)], ignore_index=True)
    index = index.assign(order=index["kind"].map(ORDER.index), ties=-index["ties"])
    index = index.sort_values(["order", "ties"], kind="stable", ignore_index=True)[COLUMNS].astype("str")
    return index.assign(words=" " + _folded(index["name"]) + " \n " + _folded(index["id"]))


def _paths(facts: Facts) -> pd.DataFrame:
    """The living files and their folders. With several repositories, an id is PROJECT:PATH."""
    files = facts.knowledge.files
    living = np.flatnonzero(files.living)
    own = pd.DataFrame({"project": files.project_ids[living], "name": files.paths[living]}, dtype="str")
    parts, folders = [own.assign(kind="file", ties=0)], own.assign(name=own["name"] + "/")
    while len(folders := folders[folders["name"].str.count("/") > 1]):
        folders = folders.assign(name=folders["name"].str.replace(r"[^/]*/$", "", regex=True))
        parts.append(folders.assign(kind="folder", ties=1))
    paths = pd.concat(parts).groupby(["kind", "project", "name"], as_index=False)["ties"].sum()
    if own["project"].nunique() < 2:
        return paths.assign(id=paths["name"])
    projects = facts.graph.nodes[facts.graph.labelled("Project")].set_index("id")["name"]
    prefix = (paths["project"] + ":").where(paths["project"] != "", "")
    return paths.assign(id=prefix + paths["name"], detail=paths["project"].map(projects))


def _folded(texts: pd.Series) -> pd.Series:
    texts = texts.str.lower().str.normalize("NFKD").astype("str")
    for letter, plain in LETTERS.items():
        texts = texts.str.replace(letter, plain, regex=False)
    texts = texts.str.replace("[\u0300-\u036f'’`\u02bc]", "", regex=True)
    return texts.str.replace(r"[\s!-/:-@\[-`{-~]+", " ", regex=True).str.strip()
