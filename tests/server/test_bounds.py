"""Running time, the queue and the size of answers."""

import asyncio
import json

import numpy as np
import pandas as pd
import psutil
import pytest

from graphdb_app.server import replies
from graphdb_app.server.refusals import Refusal
from graphdb_app.server.workers import Workers
from tests.server.slow import Slow


def test_heavy_calls_block_no_others_and_are_ended_in_time():
    async def run(workers):
        await workers.prepare("pid")
        workers.seconds = 2
        heavy = [asyncio.create_task(workers.call("spin", heavy=True)) for _ in range(3)]
        before = {each.pid for each in psutil.Process().children()}
        answered_by = {await workers.call("pid") for _ in range(5)}
        assert not any(each.done() for each in heavy)
        refusals = await asyncio.gather(*heavy, return_exceptions=True)
        assert [each.status for each in refusals] == [504] * 3
        after = {each.pid for each in psutil.Process().children()}
        assert len(before - after) == 1 and answered_by <= after
        workers.seconds = 60
        with pytest.raises(Refusal, match="ended"):
            await workers.call("die")
        with pytest.raises(Refusal) as refusal:
            await workers.call("fail")
        assert refusal.value.status == 500 and "secret" not in refusal.value.message

    workers = Workers(Slow, 2, 60)
    try:
        asyncio.run(run(workers))
    finally:
        workers.close()


def test_a_long_answer_says_that_it_was_cut_and_is_no_file():
    rows = pd.DataFrame(
        {"n": np.arange(10_001), "when": pd.NaT, "x": np.inf, "parts": [np.arange(2)] * 10_001}
    )
    answer = json.loads(replies.as_json(rows))
    assert len(answer["rows"]) == 10_000 and "first 10,000 of 10,001" in answer["notes"][0]
    assert answer["rows"][7] == {"n": 7, "when": None, "x": None, "parts": [0, 1]}
    assert len(json.loads(replies.as_json(pd.DataFrame(np.zeros((300, 4000)))))["rows"]) == 250
    with pytest.raises(Refusal, match="10,001 rows"):
        replies.as_csv(rows)
