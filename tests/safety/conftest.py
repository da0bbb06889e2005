"""A company of six, in the workspace's folder."""

import pytest

FILES = {
    "people": """id,name,email,team,skills
p1,Ida Moss,ida@example.com,Optics,lasers
p2,Jon Reed,jon@example.com,Optics,lasers;billing
p3,Kim Fern,kim@example.com,Money,billing
p4,Quirinus Zanzibar,quirinus.zanzibar@example.com,Money,billing
p5,Lou Sedge,lou@example.com,Optics,lasers
p6,Max Rush,max@example.com,Money,ios
""",
    "edges": """source,target,time
p1,p2,2026-12-01
p2,p3,2026-12-02
p3,p4,2026-12-03
p1,p5,2026-12-04
p4,p6,2026-12-05
p4,p2,2026-12-05
p5,p6,2026-12-06
""",
    "tasks": """id,title,project,assignee,status,created,done,skills
t1,Align lasers,Apollo,p1,done,2026-11-01,2026-11-05,lasers
t2,Clean lens,Apollo,p2,done,2026-11-02,2026-11-06,lasers
t3,Send invoices,Borealis,p3,done,2026-11-03,2026-11-07,billing
t4,Fix tax,Borealis,p4,done,2026-11-04,2026-11-08,billing
t5,Fix tax again,Borealis,,open,2026-12-04,,billing
""",
}


@pytest.fixture(scope="session")
def files():
    return FILES


@pytest.fixture
def firm(workspace, load):
    load(**FILES)
    return workspace


@pytest.fixture(scope="session")
def configure():
    def configure(workspace, text):
        (workspace.folder / "graphdb.toml").write_text(text, encoding="utf-8")

    return configure
