"""Who counts as holding a skill, at the documented thresholds."""

import pytest

from graphdb_app.base.times import DAY, day, to_seconds
from graphdb_app.facts.core import Facts


def holders(build, tasks):
    """Each task is (who did it, its skill, when it was done)."""
    facts = "\n".join(
        f"{who} ASSIGNED_TO t{n}; t{n} REQUIRES {skill}" for n, (who, skill, _) in enumerate(tasks)
    )
    org = Facts(
        build(facts, **{f"t{n}": {"status": "done", "done": done} for n, (_, _, done) in enumerate(tasks)})
    ).organisation()
    return {(org.ids[skill], org.ids[who]) for skill, who in zip(*org.holders.nonzero(), strict=True)}


@pytest.mark.parametrize(
    ("best", "other", "holds"), [(3, 1, True), (4, 1, False), (99, 9, True), (99, 8, False)]
)
def test_it_takes_half_the_strength_of_the_strongest(build, best, other, holds):
    tasks = [("ada", "s1", "2020-01-01")] * best + [("bo", "s1", "2020-01-01")] * other
    assert (("s1", "bo") in holders(build, tasks)) == holds


def test_a_single_task_counts_for_two_half_lives(build):
    def before(days):
        return day(to_seconds("2020-12-31") - days * DAY)

    # Eighty days hold nearly all the work, so the half-life is ten.
    tasks = [("ada", "s1", before(days)) for days in (0, 80) * 10] + [
        ("bo", "s2", before(19)),
        ("cy", "s3", before(21)),
    ]
    assert holders(build, tasks) == {("s1", "ada"), ("s2", "bo")}
