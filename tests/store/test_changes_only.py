"""A load compares only what changed, and leaves the database as a load from nothing would."""

import shutil
from collections import Counter
from contextlib import suppress

import pytest

from graphdb_app import InputError
from graphdb_app.store import load_edges
from graphdb_app.store.database import Database
from graphdb_app.sync import loading
from tests.sources.edits import Editor

MAIL = "source,target,time,weight\nada,bo,100,1\nada,bo,200,2\nbo,cy,300,1\n"
NODES = "MATCH (n) WHERE n._hash IS NOT NULL RETURN labels(n) AS at, properties(n) AS is"
TIES = "MATCH (a)-[r]->(b) WHERE r._result IS NULL RETURN [a.id, type(r), b.id] AS at, properties(r) AS is"


class Killed(BaseException):
    pass


@pytest.fixture
def compared(monkeypatch):
    """For each load: `everything`; the `difference` of two whole graphs; or that of the `pairs` that gained events."""
    kinds, load = [], loading.load

    def noting(*arguments, scope, **keywords):
        kinds.append("everything" if scope is None else "difference" if scope.is_whole else "pairs")
        return load(*arguments, scope=scope, **keywords)

    monkeypatch.setattr(loading, "load", noting)
    return kinds


def content(cypher):
    """A relationship's hash is of internal ids too, which differ from one database to the next."""
    nodes = [(row["at"], row["is"] | {"_fields": sorted(row["is"]["_fields"])}) for row in cypher(NODES)]
    ties = [(row["at"], row["is"] | {"_hash": 0}) for row in cypher(TIES)]
    return sorted(repr((at, sorted(properties.items()))) for at, properties in nodes + ties)


@pytest.mark.parametrize("seed", range(2))
def test_random_changes_end_as_a_load_from_nothing(workspace, cypher, wipe, compared, monkeypatch, seed):
    editor = Editor(data := workspace.folder / "data", seed)
    chance, cache = editor.chance, workspace.files.cache / "load"

    def killed():
        commits, commit = iter(range(chance.randrange(6))), Database._send_commit

        def failing(*arguments):
            commit(*arguments)
            if next(commits, None) is None:
                raise Killed

        editor.edit()
        with monkeypatch.context() as patch, suppress(Killed):
            patch.setattr(Database, "_send_commit", failing)
            workspace.load(data)

    def damaged():
        for file in chance.sample(files := sorted(cache.glob("*/*")), min(len(files), 1)):
            file.write_bytes(file.read_bytes()[:-1] + b"?")

    def outdated():
        shutil.copytree(cache, copy := workspace.folder / "copy", dirs_exist_ok=True)
        editor.append()
        workspace.load(data)
        shutil.copytree(copy, cache, dirs_exist_ok=True)

    disturbances = [
        killed,
        damaged,
        outdated,
        lambda: cypher("MATCH (p:Person {id: 'p2'}) SET p.id = 'p0' WITH p MATCH (p)-[r]->() DELETE r"),
        lambda: workspace.people_merge("p3", "x9"),
        lambda: workspace.people_mark("p6", "bot"),
        lambda: workspace.unload("data/chat.csv"),
        lambda: workspace.forget("007"),
    ]
    workspace.load(data)
    for disturb in disturbances[seed % 2 :: 2]:
        with suppress(InputError):
            disturb()
        for _ in range(3):
            editor.edit()
            workspace.load(data)
        found = content(cypher)
        wipe()
        workspace.load(data)
        assert found == content(cypher)
    assert min(Counter(compared)[kind] for kind in ("pairs", "difference")) > 0


def test_what_is_compared_follows_what_is_known(workspace, load, cypher, compared):
    (workspace.folder / "graphdb.toml").write_text('[[analysis]]\nrun = "embed"\ndim = 4\n')
    load(mail=MAIL, people="id,name\nada,Ada\n")
    workspace.sync()
    load(mail=MAIL + "cy,newcomer,400,1\n")
    load(more="source,target\nada,bo\n")
    load(people="id,name\nada,Ada Quill\n")
    assert compared == ["everything", "pairs", "pairs", "difference"]
    whole = content(cypher)

    # With as many relationships as before, only the database's version tells.
    cypher("MATCH (a {id: 'bo'})-[r]->(b) DELETE r CREATE (b)-[:INTERACTED]->(a)")
    workspace.load()
    workspace.query("MATCH (a {id: 'ada'})-[r]->(b) DELETE r CREATE (b)-[:INTERACTED]->(a)", write=True)
    workspace.load()
    cypher("MATCH ()-[r]->() WHERE r._hash IS NULL DELETE r")
    assert compared[4:] == ["everything"] * 2 and content(cypher) == whole


def test_what_another_client_deletes_during_a_command_is_put_back_by_the_next_load(
    workspace, load, cypher, monkeypatch
):
    def delete(*_):
        cypher("MATCH ({id: 'bo'})-[r]->() DELETE r")

    load(mail=MAIL)
    whole, write = content(cypher), load_edges.write
    workspace.writing("sync", delete)
    workspace.load()
    assert content(cypher) == whole
    with monkeypatch.context() as patch:
        patch.setattr(load_edges, "write", lambda *arguments: delete(write(*arguments)))
        workspace.load()
    workspace.load()
    assert content(cypher) == whole


def test_two_events_that_swap_their_weights_are_a_change(load, cypher):
    load(mail=MAIL)
    load(mail=MAIL.replace("100,1", "100,2").replace("200,2", "200,1"))
    assert cypher("MATCH ({id: 'ada'})-[r]->() RETURN r.weights AS weights") == [{"weights": [2, 1]}]


def test_a_mapped_relationship_grows_in_its_own_direction(workspace, load, cypher, compared):
    mapping = '[mapping.relationships.INTERACTED]\ntype = "HEARD_FROM"\nreverse = true\n'
    (workspace.folder / "graphdb.toml").write_text(mapping)
    load(mail=MAIL)
    load(mail=MAIL + "ada,bo,400,1\n")
    assert cypher("MATCH ()-[r:HEARD_FROM]->({id: 'ada'}) RETURN r.weight AS weight") == [{"weight": 4}]
    assert compared == ["everything", "pairs"]
