"""Who should take a task, and who should join a team.

A method of `team` is `f(timeline, **options) -> joining.Scorer`.
"""

from graphdb_app.base.methods import Family, Method

METHODS = Family(
    __name__,
    default="auto",
    methods={
        "auto": Method("joining:auto", "ties, skills and recent activity, weighed by who joined before"),
        "ppr": Method("joining:ppr", "personalised PageRank from the members"),
        "srw": Method("learned_walk:srw", "a walk from the members, trained on who later shared a project"),
        "embedding": Method("joining:embedding", "nearness to the members in the stored embedding"),
        "popularity": Method("joining:popularity", "whoever has the most contacts"),
        "activity": Method("joining:activity", "whoever has been the most active lately"),
    },
)
