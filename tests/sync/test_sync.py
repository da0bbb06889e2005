import json
import shutil
import stat
import sys

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from graphdb_app import InputError, Workspace

RANK_ONLY = '[[source]]\npath = "data"\n[[analysis]]\nrun = "rank"\n'
RING = "source,target,time\n" + "".join(f"p{n},p{(n + 1) % 12},{n * 86_400}\n" for n in range(12))


@pytest.fixture
def configured(workspace, address):
    def configured(config=RANK_ONLY, **files):
        (workspace.folder / "data").mkdir(exist_ok=True)
        for name, text in files.items():
            (workspace.folder / "data" / f"{name}.csv").write_text(text)
        (workspace.folder / "graphdb.toml").write_text(config)
        opened.append(Workspace(workspace.folder, address=address))
        return opened[-1]

    opened = []
    yield configured
    for each in opened:
        each.close()


def states(rows):
    return dict(zip(rows["step"], rows["state"], strict=True))


def content(cypher):
    """The graph and its scores."""
    nodes = cypher(
        "MATCH (n:Person|Team) RETURN labels(n) AS label, n {.id, .name, .team, .pagerank} AS is ORDER BY n.id"
    )
    ties = cypher(
        "MATCH (a)-[r]->(b) RETURN [a.id, type(r), b.id] AS tie, r {.weight, .weights, .times, .sources} AS is ORDER BY tie"
    )
    return repr([nodes, ties])  # as text, since an undated event's NaN equals nothing


def test_a_sync_with_nothing_to_do_writes_only_its_run(workspace, load, cypher):
    load(mail=RING)
    first = states(workspace.sync())
    assert [first[step] for step in ("rank", "embed", "links")] == ["done"] * 3
    runs = len(workspace.runs(top=0))
    assert set(states(workspace.sync()).values()) <= {"unchanged", "skipped"}
    assert len(workspace.runs(top=0)) == runs + 1
    assert "problem" not in workspace.status(check=True)["section"].tolist()


@pytest.mark.parametrize(
    "edit",
    [
        "MATCH ({id: 'p1'})-[r]->() SET r.weight = 9",
        "MATCH (p {id: 'p1'}) CREATE (p)-[:KNOWS]->(:Person {id: 'new'})",
        "MATCH (p {id: 'p1'}) REMOVE p.pagerank",
    ],
)
def test_an_edit_made_in_neo4j_counts_as_a_change(configured, cypher, edit):
    workspace = configured(mail=RING)
    workspace.sync()
    cypher(edit)
    assert states(workspace.sync()) == {"load": "unchanged", "rank": "done"}
    assert workspace.query("top-people", {"top": 99})["pagerank"].tolist() == pytest.approx(
        workspace.rank(top=0)["score"].tolist()
    )


def test_an_open_workspace_keeps_the_sources_that_were_configured_since(workspace, configured):
    configured(mail=RING).sync()
    assert states(workspace.sync()) == {"load": "unchanged", "rank": "unchanged"}


person = st.sampled_from("abcde")
mail = st.lists(
    st.tuples(person, person, st.sampled_from(["1", "2.5"]), st.sampled_from(["", "100", "200"])), max_size=6
)
people = st.dictionaries(
    person, st.tuples(st.sampled_from(["", "Ann", "Bob"]), st.sampled_from(["", "X", "Y"])), min_size=1
)


@settings(max_examples=8, phases=[Phase.generate])  # shrinking would take minutes on a database
@given(st.lists(st.tuples(mail, mail, people), min_size=2, max_size=3))
def test_any_sequence_of_edits_ends_as_a_fresh_load_would(configured, wipe, cypher, versions):
    def start_afresh(workspace):
        wipe()
        shutil.rmtree(workspace.folder / ".graphdb", ignore_errors=True)

    def csv(header, rows):
        return "\n".join([header, *map(",".join, rows)]) + "\n"

    start_afresh(configured())
    for one, other, names in versions:
        workspace = configured(
            RANK_ONLY.replace('"data"', '"data"\naccumulate = false'),
            one=csv("source,target,weight,time", [("a", "z", "1", ""), *one]),
            other=csv("source,target,weight,time", [("b", "y", "1", ""), *other]),
            people=csv("id,name,team", [(id, *rest) for id, rest in names.items()]),
        )
        if "stale" in workspace.sync()["state"].tolist():  # a file shrank by more than half: confirm it
            workspace.load()
            workspace.sync()
    edited = content(cypher)
    start_afresh(workspace)
    workspace.sync()
    assert edited == content(cypher)


@pytest.mark.parametrize("damage", [None, "", RING[:-20], RING[:45].rpartition("\n")[0] + "\n"])
def test_a_damaged_source_keeps_its_last_good_tables(configured, cypher, cli, damage):
    workspace = configured(mail=RING)
    workspace.sync()
    before, file = content(cypher), workspace.folder / "data" / "mail.csv"
    file.unlink() if damage is None else file.write_text(damage)
    outcome = cli(workspace, "sync")
    assert outcome.status == 0
    assert "last good tables stay in use" in outcome.err
    assert content(cypher) == before
    assert cli(workspace, "status", "--check").status == 1
    file.write_text(RING)
    workspace.sync()
    assert cli(workspace, "status", "--check").status == 0


def test_configured_analyses_run_with_their_options_and_one_failure_stops_no_other(configured, cypher):
    config = (
        '[[source]]\npath = "data/*.csv"\n'
        '[[analysis]]\nrun = "rank"\nfrom = "nobody"\n'
        '[[analysis]]\nrun = "rank"\nfrom = "p1"\nset = {damping = 0.0}\nuntil = 1970-01-05\nproperty = "near"\n'
        '[[analysis]]\nrun = "rank"\nproperty = "near"\n'
    )
    workspace = configured(config, mail=RING)
    with pytest.raises(InputError, match="nobody"):
        workspace.sync()
    assert cypher("MATCH (p) WHERE p.near > 0 RETURN p.id, p.near") == [{"p.id": "p1", "p.near": 1}]
    run = workspace.runs("sync")
    steps = run["value"][run["section"] == "steps"].tolist()
    assert [step["state"] for step in steps] == ["done", "failed", "done", "failed"]
    assert "would overwrite near" in steps[-1]["detail"]


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ('retension = "1y"', "retension: Unknown key 'retension'. Nearest: 'retention'"),
        ('[[source]]\npath = "a"\n[[source]]\npth = "b"', r"source\[2\].pth: .* Nearest: 'path'"),
        ('[mapping.nodes.Person]\nkee = "x"', "mapping.nodes.Person.kee: .* Nearest: 'key'"),
        ('[schedule]\nevery = "often"', "schedule.every: 'often' is not a period"),
        ('[schedule]\ncron = "61 * * * *"', "not a cron expression"),
        ('[schedule]\ntimezone = "Europe/Olso"', "schedule.timezone"),
        ('[[analysis]]\nrun = "rnak"', r"analysis\[1\]: .* Nearest: 'rank'"),
        ('[[analysis]]\nrun = "rank"\nmetod = "x"', "Nearest: 'method'"),
        ('[[analysis]]\nrun = "rank"\nmethod = "pagernk"', "Nearest: 'pagerank'"),
        ('[[analysis]]\nrun = "rank"\nset = {dampng = 1}', "Nearest: 'damping'"),
        ("source = [", "not valid TOML"),
    ],
)
def test_a_mistake_in_the_configuration_is_named_before_anything_runs(tmp_path, config, message):
    (tmp_path / "graphdb.toml").write_text(config)
    with pytest.raises(InputError, match=message):
        Workspace(tmp_path).sync()
    assert not (tmp_path / ".graphdb").exists()


def test_results_go_when_their_analysis_has_nothing_left_to_read(workspace, load, cypher):
    load(mail=RING, people="id\np1\np2\n")
    workspace.sync()
    workspace.unload("mail.csv")
    assert states(workspace.sync())["rank"] == "skipped"
    assert [row["p"].keys() & {"pagerank", "embedding"} for row in cypher("MATCH (p:Person) RETURN p")] == [
        set(),
        set(),
    ]


def test_status_check_notices_old_results_and_silent_sources(configured, cypher):
    def problems(config):
        rows = configured(config + RANK_ONLY).status(check=True)
        return " ".join(rows["value"][rows["section"] == "problem"])

    configured(mail=RING).load()
    assert "no sync" in problems("")
    configured().sync()
    assert problems('schedule = {every = "1h"}\n') == ""
    assert "newest event of data/mail.csv is from 1970-01-12" in problems('silent_after = "30d"\n')
    configured(mail=RING + "p1,p5,0\n")
    assert "sources have changed" in problems("")
    cypher("MATCH (run:Run) SET run.started = run.started - duration('PT3H')")
    assert "too long ago" in problems('schedule = {every = "1h"}\n')


def test_changes_between_syncs_and_between_periods(configured):
    cliques = "".join(f"{side}{a},{side}{b},0\n" for side in "ab" for a in range(5) for b in range(a))
    workspace = configured(mail="source,target,time\n" + cliques + "a0,b0,0\n")
    workspace.sync()
    later = "".join(f"a4,b{n},864000\n" * 3 for n in range(5))
    configured(mail="source,target,time\n" + cliques + "a0,b0,0\n" + later).sync()
    workspace.sync()
    found = workspace.changes().groupby("change")
    assert found.get_group("rose")["id"].iloc[0] == "a4"
    assert found.get_group("moved")["id"].tolist() == ["a4"]
    assert found.get_group("new tie")["other_id"].tolist() == [f"b{n}" for n in range(5)]
    assert set(found.get_group("fell")["id"]) >= {"a1", "a2", "a3"}
    periods = workspace.changes(before="1970-01-11", after="1970-01-11..1970-01-11").groupby("change")
    assert sorted(periods.get_group("gone")["id"]) == ["a0", "a1", "a2", "a3"]


def test_forget_erases_a_person_everywhere_and_for_good(workspace, load, cypher):
    load(
        people="id,name,email\np1,Zelda Secret,zelda@example.com\np2,Bo,\n",
        mail=RING.replace("p1,", "zelda@example.com,"),
    )
    workspace.sync()
    cypher("MATCH (p {id: 'p1'}) SET p.note = 'mine'")
    places = workspace.forget("Zelda Secret")
    assert {"people.csv", "mail.csv"} <= set(places.iloc[:, 0])
    for _ in range(2):
        stored = json.dumps(cypher("MATCH (n) RETURN n, [(n)-[r]->() | properties(r)] AS ties"), default=str)
        assert "zelda" not in stored.lower()
        assert '"p1"' not in stored
        assert sum(workspace.query("top-people", {"top": 99})["pagerank"]) == pytest.approx(1)
        workspace.load()
        workspace.sync()
    files = [path for path in (workspace.folder / ".graphdb").rglob("*") if path.is_file()]
    assert not [path for path in files if b"zelda" in path.read_bytes().lower()]


def test_retention_drops_old_events(configured, cypher):
    configured('retention = "10y"\n' + RANK_ONLY, mail=RING + "p1,p2,4000000000\n").sync()
    assert cypher("MATCH ()-[r]->() RETURN r.times") == [{"r.times": [4e9]}]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no owner bits")
def test_state_is_private_and_no_password_is_written_down(configured, cli, cypher, address):
    workspace = configured(mail=RING)
    outcome = cli(workspace, "--log-json", "sync")
    lines = [json.loads(line) for line in outcome.err.splitlines()]
    assert [line["state"] for line in lines if "step" in line] == ["done", "done"]
    state = workspace.folder / ".graphdb"
    assert stat.S_IMODE(state.stat().st_mode) == 0o700
    assert (state / ".gitignore").read_text() == "*\n"
    written = [outcome.err, cli(workspace, "status").out, str(cypher("MATCH (run:Run) RETURN run"))]
    assert not [text for text in written if address.password in text]
