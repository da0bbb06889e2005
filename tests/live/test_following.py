"""What holds for every tracker: after any disturbance, the copy ends as an undisturbed one does."""

import random
import time
from functools import partial

import pytest

from graphdb_app.sources.io import http
from tests.exports.repositories import repository
from tests.live.copies import Copy, on_disk
from tests.live.services import START, TEXT, TOKEN, GitHub, GitLab, Jira, spelled

SERVICES = {"github": GitHub, "gitlab": GitLab, "cloud": Jira, "data center": partial(Jira, cloud=False)}
ITEMS = 130


class Killed(BaseException):
    pass


@pytest.fixture(scope="module")
def repositories(tmp_path_factory):
    return repository(tmp_path_factory.mktemp("served") / "acme" / "api").parent.parent


@pytest.fixture(params=SERVICES)
def service(request, repositories):
    with SERVICES[request.param](repositories) as service:
        for number in range(1, ITEMS + 1):
            service.add(number)
        yield service


@pytest.fixture
def copy(service, tmp_path):
    return Copy(tmp_path / "disturbed", service)


def assert_as_undisturbed(copy):
    copy.service.fault = lambda request: None
    fresh = Copy(copy.folder.parent / "undisturbed", copy.service)
    assert fresh.fetch() == ""
    assert copy.content() == fresh.content()
    assert len(copy.titles()) == len(copy.service.items)


def test_a_fetch_takes_only_what_is_new_and_saves_no_text_or_token(service, copy):
    assert copy.fetch() == ""
    whole = len(service.requests)
    assert copy.fetch() == "" and len(service.requests) <= 3
    service.edit(3, "Edited")
    service.add(ITEMS + 1)
    assert copy.fetch() == "" and len(service.requests) < whole
    assert "Edited" in copy.titles()
    assert_as_undisturbed(copy)
    saved = on_disk(copy.folder)
    assert b"Edited" in saved and TEXT.encode() not in saved and TOKEN.encode() not in saved


def test_an_edit_that_shows_late_is_found_and_many_at_one_time_cost_no_more(service, copy):
    for number in range(1, 111):
        service.clock = START + 10**6
        service.edit(number, "At once")
    assert copy.fetch() == "" and copy.fetch() == "" and len(service.requests) <= 3
    service.clock += 600
    service.edit(1, "Latest")
    copy.fetch()
    service.clock -= 700
    service.edit(120, "Late")
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)


def test_faults_and_edits_in_mid_paging_change_nothing_in_the_end(service, copy, monkeypatch):
    monkeypatch.setattr(http, "SILENT_SECONDS", 0.5)
    monkeypatch.setattr(http.Client, "_wait", lambda self: None)
    chance, stalls = random.Random(1), [0.6]

    def fault(request):
        if len(service.requests) == 4 and stalls:
            time.sleep(stalls.pop())
        if (roll := chance.random()) < 0.3:
            service.edit(chance.randint(1, ITEMS), f"Edit {roll}")
        faults = [
            (429, {}, {}),
            (502, b"", {}),
            (200, b'{"da', {"Content-Length": 99, "Connection": "close"}),
        ]
        return chance.choice(faults) if roll > 0.75 else None

    service.fault = fault
    copy.fetch()
    service.fault = lambda request: None
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)


def test_a_first_fetch_goes_on_after_kills(service, copy, monkeypatch):
    sent = http.Client._sent

    def killing(self, *arguments):
        if len(service.requests) == 6:
            raise Killed
        return sent(self, *arguments)

    with monkeypatch.context() as patched:
        patched.setattr(http.Client, "_sent", killing)
        for number in (1, 2):
            with pytest.raises(Killed):
                copy.fetch()
            assert not list(copy.folder.rglob("*.sqlite"))
            service.edit(number, "Meanwhile")
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)


def test_a_small_budget_is_enough_in_the_end(service, copy):
    spent = 429, {}, {"Retry-After": "3600"}
    service.fault = lambda request: spent if len(service.requests) > 6 else None
    assert "goes on from there" in copy.fetch()
    assert len(service.requests) == 7
    for _ in range(8):
        copy.fetch()
    service.fault = lambda request: None
    assert copy.fetch() == ""
    assert not any(
        b"body" in each.body or "description" in each.query.get("fields", "") for each in service.requests
    )
    assert_as_undisturbed(copy)


def test_deletions_are_found_at_once_among_the_newest_and_else_by_the_comparison(service, copy):
    copy.fetch()
    del service.items[1]
    assert copy.fetch() == "" and len(copy.titles()) == ITEMS
    assert copy.fetch(compare_after=0) == "" and "Item 1" not in copy.titles()
    del service.items[ITEMS - 1]
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)


def test_a_failure_leaves_the_last_good_records(service, copy):
    copy.fetch()
    good, items = copy.content(), dict(service.items)
    for number in range(1, 100):
        service.edit(number, "Never complete")
    for fault, said in [
        ((500, b"", {}), "status 500"),
        ((200, b"<html>Log in</html>", {}), "no complete JSON"),
        ((200, {"data": None}, {}), "incomplete"),
        ((404, {"message": f"No {TOKEN}"}, {}), "No ***. Check the address"),
    ]:
        service.fault = lambda request, fault=fault: fault if len(service.requests) > 3 else None
        assert said in copy.fetch()
    service.fault, service.token = lambda request: None, "another"
    assert "the token may have expired. Put a valid one in" in copy.fetch()
    service.token = TOKEN
    service.items.clear()
    assert "looks like lost access" in copy.fetch(compare_after=0)
    assert "There is no token" in copy.fetch(environment={})
    assert copy.content() == good and TOKEN.encode() not in on_disk(copy.folder)
    service.items.update(items)
    service.tick()
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)


def test_a_list_that_ends_early_without_a_word_moves_no_cursor(service, copy):
    copy.fetch()
    good, answer = copy.content(), service.answer
    for number in range(1, ITEMS + 1):
        service.edit(number, "Edited")

    def emptied(request):
        is_walk = (
            b"$size" in request.body
            or "id ASC" in request.query.get("jql", "")
            or request.query.get("sort") == "asc"
        )
        items = dict(service.items)
        if is_walk:
            service.items.clear()
        try:
            return answer(request)
        finally:
            service.items.update(items)

    service.fault = emptied
    assert "ends before it is complete" in copy.fetch() and copy.content() == good
    service.fault = lambda request: None
    assert copy.fetch() == "" and copy.titles() == ["Edited"] * ITEMS


def test_since_limits_the_first_fetch_and_can_be_moved_back(service, copy):
    assert copy.fetch(since=spelled(START + 600 * 121)) == ""
    assert copy.titles() == [f"Item {number}" for number in range(121, 131)]
    assert copy.fetch(since=spelled(START + 600 * 121)) == "" and len(service.requests) <= 3
    assert copy.fetch() == ""
    assert_as_undisturbed(copy)
