"""One person is one row, by default; and a roster corrects what the rules get wrong."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphdb_app.errors import InputError
from graphdb_app.sources.catalog import people, saved
from graphdb_app.sources.catalog.behind import far_behind
from graphdb_app.sources.catalog.summary import summary
from graphdb_app.sources.merge.aliases import MARKS
from tests.exports.repositories import START, commit, repository
from tests.sources.conftest import Folder
from tests.sources.test_people import with_export

NO_REPLY = "users.noreply.github.com"


def history(folder, *authors, name="kiln"):
    commits = (commit(each, f"work {at}", "oven/a.py") for at, each in enumerate(authors))
    return folder.load(repository(folder.path / name, *commits))


def groups(catalog):
    """Who is one with whom, by the last part of each id."""
    accounts = catalog.built.accounts
    short = accounts["id"].str.replace(r"^mail:|@.*|^git:.*/", "", regex=True)
    return sorted(" ".join(sorted(set(each))) for _, each in short.groupby(accounts["_person"]))


@pytest.mark.parametrize(
    ("authors", "expected"),
    [
        (["Ada Quill <a@one.example>", "QUILL, Adá M. <b@one.example>"], ["a b"]),
        (["Ada <a@one.example>", "Ada <b@two.example>"], ["a", "b"]),
        (["A. Quill <a@one.example>", "A. Quill <b@two.example>"], ["a", "b"]),
        (["John Doe <a@one.example>", "John Doe <b@two.example>"], ["a", "b"]),
        (["山田太郎 <a@one.example>", "山田太郎 <b@two.example>"], ["a b"]),
        (
            [
                f"Sam {name} <{box}@one.example>"
                for name, box in zip(("A Lee", "A. Lee", "B Lee", "Lee"), "abcd", strict=True)
            ],
            ["a b", "c", "d"],
        ),
        ([f"aq <aq@{NO_REPLY}>", f"x <7+aq@{NO_REPLY}>", f"y <7+new@{NO_REPLY}>"], ["7+aq 7+new aq"]),
        (["aq <ada.quill@one.example>", "Ada Quill <b@two.example>"], ["ada.quill b"]),
        (["Bo Marsh <ada.quill@one.example>", "Ada Quill <b@two.example>"], ["ada.quill", "b"]),
        (["Al <code.host@one.example>", "Bo <code.host@two.example>"], ["code.host", "code.host"]),
        (["aq7 <a@one.example>", f"Ada <aq7@{NO_REPLY}>"], ["a aq7"]),
        (["maria <a@one.example>", f"M <maria@{NO_REPLY}>"], ["a", "maria"]),
        (["Ada Quill <a@one.example>", "Ada Marsh <a@one.example>", "Ada Marsh <b@two.example>"], ["a b"]),
        (
            ["Ada Quill <dev@one.example>", "Bo Marsh <dev@one.example>", "Ada Quill <a@two.example>"],
            ["Ada Quill a", "Bo Marsh"],
        ),
    ],
)
def test_addresses_join_by_full_name_and_by_login(folder, authors, expected):
    assert groups(history(folder, *authors)) == expected


def test_a_merged_person_has_their_current_name_and_address(folder, nodes):
    history(folder, "Ada Quill <old@one.example>", "Ada Marsh <old@one.example>", name="first")
    later = commit("Ada Marsh <zed@two.example>", "work", "a", at=START + 10**6)
    [(id, ada)] = nodes(folder.load(repository(folder.path / "second", later))).items()
    assert (id, ada["name"], ada["email"]) == ("mail:zed@two.example", "Ada Marsh", "zed@two.example")
    assert ada["aliases"] == ["mail:old@one.example"]


def test_what_a_source_tells_apart_is_only_proposed(folder):
    catalog = folder.read(people="id,name\np1,Sam Lee\np2,Sam Lee\np3,Ada Quill\np4,Bo Marsh\n")
    catalog = with_export(
        catalog, "one", {"id": "jira:1", "name": "Ada Quill"}, {"id": "mail:s", "name": "Sam Lee"}
    )
    catalog = with_export(
        catalog, "two", {"id": "jira:2", "name": "Ada Quill"}, {"id": "jira:3", "name": "Bo Marsh"}
    )
    assert groups(catalog) == ["jira:1", "jira:2", "jira:3 p4", "p1", "p2", "p3", "s"]
    assert len(catalog.duplicates) == 4
    assert not catalog.duplicates["sure"].any()


NAMES = st.lists(st.sampled_from(["Ada Quill", "Bo Marsh", "Cy Fenn"]), min_size=1, max_size=2, unique=True)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["mail", "jira"]), NAMES), min_size=2, max_size=5), st.randoms())
def test_no_chain_joins_two_accounts_of_one_system_and_order_is_no_matter(tmp_path_factory, accounts, random):
    rows = [{"id": f"{system}:{at}", "names": names} for at, (system, names) in enumerate(accounts)]
    empty = Folder(tmp_path_factory.mktemp("workspace")).open()
    found = [
        groups(with_export(empty, "all", *each, ties=[(rows[0]["id"], rows[1]["id"])]))
        for each in (rows, random.sample(rows, len(rows)))
    ]
    assert found[0] == found[1]
    assert all(group.count("jira") <= 1 for group in found[0])


def test_merges_and_splits_add_to_the_rules_and_are_kept(folder):
    catalog = history(folder, *(f"Sam Lee <{box}@one.example>" for box in "abc"), "sl <d@one.example>")
    people.split(catalog, "mail:a@one.example").save()
    assert groups(folder.sync()) == ["a", "b c", "d"]
    assert folder.open().duplicates.empty
    people.merged(folder.open(), ["mail:c@one.example", "mail:d@one.example"]).save()
    assert groups(folder.sync()) == ["a", "b c d"]
    people.split(folder.open(), "mail:c@one.example").save()
    assert groups(folder.sync()) == ["a", "b", "c", "d"]
    with pytest.raises(InputError, match="nothing to split"):
        people.split(folder.open(), "mail:c@one.example")


def test_a_mark_brings_back_whom_the_rule_took_for_a_bot(folder, nodes, edges):
    catalog = history(folder, "Ada Quill <a@one.example>", "Ann Robot <ann@one.example>")
    assert "taken for bots: Ann Robot" in summary(catalog)["detail"].tolist()
    assert list(catalog.bots) == ["mail:ann@one.example"]
    people.marked(catalog, "mail:ann@one.example", "person").save()
    assert len(edges(folder.open(), "ASSIGNED_TO")) == 2
    assert not folder.open().bots
    (folder.path / MARKS.name).unlink()
    assert list(nodes(folder.sync())) == ["mail:a@one.example"]


def test_users_add_bots_of_their_own(folder, nodes):
    folder.write(MARKS.name, "ID;Mark;Why\n*@agents.example;Bot;ours\nsvc;bot;\n")
    squashed = commit("Merger <m@agents.example>", "work\n\nCo-authored-by: Ada Quill <a@one.example>", "a")
    folder.write("edges.csv", "source,target\nsvc,bo\nbo,cy\n")
    catalog = folder.load(repository(folder.path / "kiln", squashed), ".")
    assert list(nodes(catalog)) == ["bo", "cy", "mail:a@one.example"]
    assert "only_coauthor" not in nodes(catalog)["mail:a@one.example"]
    assert {why for _, why in catalog.bots.values()} == {"marked as a bot"}
    folder.write(MARKS.name, "id,mark\nbo,left\nboo,left\n")
    assert summary(folder.open()).query("what == 'doubt'")["name"].tolist() == ["boo"]
    folder.write(MARKS.name, "id,mark\nbo,retired\n")
    with pytest.raises(InputError, match=r"(?s)roster-marks\.csv.*retired"):
        folder.open()


def test_a_mere_co_author_needs_someone_to_vouch(folder, nodes):
    trailers = "".join(
        f"\nCo-authored-by: {name} <{name[:2]}@two.example>" for name in ("newagent", "bo", "cy")
    )
    catalog = folder.load(
        repository(folder.path / "kiln", commit("Ada <a@one.example>", f"work\n{trailers}", "a"))
    )
    folder.write("people.csv", "id,email\np1,bo@two.example\n")
    catalog = people.marked(folder.load("people.csv"), "mail:cy@two.example", "person")
    assert [id for id, each in nodes(catalog).items() if "only_coauthor" in each] == ["mail:ne@two.example"]


def test_a_list_that_records_leavers_vouches_for_the_rest(folder, nodes):
    found = nodes(
        folder.read(people="id,name,left\na,Ada,\nb,Bo,2020-01-01\n", staff="id,name,role\nc,Cy,dev\n")
    )
    assert {id: each.get("employment") for id, each in found.items()} == {"a": "active", "b": None, "c": None}


@pytest.mark.parametrize(("last_commit", "deactivated"), [(START - 10**7, True), (START + 10**7, None)])
def test_later_activity_elsewhere_outranks_a_deactivated_account(folder, nodes, last_commit, deactivated):
    folder.write("slack/users.json", json.dumps([{"id": "U1", "real_name": "Ada Quill", "deleted": True}]))
    folder.write("slack/channels.json", json.dumps([{"id": "C1", "name": "general"}]))
    folder.write(
        "slack/general/2024-05-06.json", json.dumps([{"user": "U1", "text": "hi", "ts": f"{START}.0"}])
    )
    kiln = repository(folder.path / "kiln", commit("Ada Quill <a@one.example>", "work", "a", at=last_commit))
    [ada] = nodes(folder.load("slack", kiln)).values()
    assert ada.get("deactivated") == deactivated


def test_a_source_that_is_far_behind_says_how_to_ask(folder):
    folder.write("old.csv", "source,target,time\na,b,2020-01-01\n")
    assert not far_behind(folder.load("old.csv").index)
    folder.write("new.csv", "source,target,time\nc,d,2025-01-01\n")
    assert "`--source old.csv` or `--until 2020-01-01`" in far_behind(folder.load("new.csv").index)


@pytest.mark.parametrize(("by_name", "staying"), [(True, []), (False, ["mail:b@one.example"])])
def test_forgetting_may_spare_what_only_a_name_joined(folder, nodes, by_name, staying):
    catalog = history(folder, "Sam Lee <a@one.example>", "Sam Lee <b@one.example>")
    people.marked(catalog, "mail:a@one.example", "left").save()
    assert people.joined_by_name(catalog, "mail:a@one.example")["id"].tolist() == ["mail:b@one.example"]
    folder.open().forgetting("mail:a@one.example", by_name=by_name).save()
    assert list(nodes(folder.load("kiln"))) == staying
    kept = [folder.path / MARKS.name, saved.home(folder.path) / saved.INDEX]
    assert not any("a@one.example" in each.read_text() for each in kept)


def test_whoever_was_forgotten_under_a_former_id_stays_out(folder, nodes):
    old = {"id": "git:kiln/Sam Lee", "name": "Sam Lee"}
    with_export(folder.open(), "earlier", old).forgetting(old["id"]).save()
    found = nodes(history(folder, "Sam Lee <root@localhost>", "Bo Marsh <root@localhost>"))
    assert [each["name"] for each in found.values()] == ["Bo Marsh"]


def test_people_whose_names_look_like_bots_or_lists_keep_their_mail(folder, edges):
    head = "From x Sat Oct 31 10:00:00 2026\nDate: Sat, 31 Oct 2026 10:00:00 +0000\nMessage-ID: <1@example.com>\n"
    to = "Carla Ito <ci@example.com>, Rui Sales <sales@example.com>, Support <support@example.com>"
    folder.write("a.mbox", f"{head}From: Jan Bot <jan.bot@example.com>\nTo: {to}\n\ntext\n")
    assert [each.split()[-1] for each in edges(folder.load("a.mbox"))] == [
        "mail:ci@example.com",
        "mail:sales@example.com",
    ]


def test_review_apps_are_no_reviewers(folder, nodes):
    reviews = [
        {"author": {"login": login}, "submittedAt": "2026-05-01T11:00:00Z"}
        for login in ("gemini-code-assist", "cursor", "claude", "bo")
    ]
    pull = {"number": 1, "url": "https://github.com/acme/api/pull/1", "title": "t", "state": "OPEN"}
    folder.write("prs.json", json.dumps([pull | {"author": {"login": "ann"}, "reviews": reviews}]))
    catalog = folder.load("prs.json")
    assert (list(nodes(catalog)), len(catalog.bots)) == (["github:ann", "github:bo"], 3)


def test_an_empty_column_of_leaving_dates_vouches_for_everyone(folder, nodes):
    assert nodes(folder.read(people="id,name,left\na,Ada,\n"))["a"]["employment"] == "active"


def test_whoever_was_forgotten_at_a_role_address_stays_out(folder, nodes):
    old = {"id": "mail:dev@one.example", "name": "Sam Lee"}
    with_export(folder.open(), "earlier", old).forgetting(old["id"]).save()
    found = nodes(history(folder, "Sam Lee <dev@one.example>", "Bo Marsh <dev@one.example>"))
    assert [each["name"] for each in found.values()] == ["Bo Marsh"]
