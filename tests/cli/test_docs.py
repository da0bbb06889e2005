"""The demo, and everything that the manual shows, run as a user would: on the demo's own server."""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from graphdb_app import Workspace
from graphdb_app.cli.example_repository import write_repository
from graphdb_app.config import Config, validated
from graphdb_app.sync.steps import configured
from scripts import outputs, python_api
from scripts.reference import pages

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text("utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
}


def blocks(language):
    found = {
        name: re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
        for name, text in PAGES.items()
    }
    return pytest.mark.parametrize(
        "texts", [pytest.param(texts, id=name) for name, texts in found.items() if texts]
    )


def test_the_readme_leads_from_a_repository_to_answers(workspace, cli, tmp_path_factory):
    write_repository(repository := tmp_path_factory.mktemp("clone") / "firmware")
    [walk] = re.findall(
        r"^```text\n(graphdb-app report .*?)^```", PAGES["README.md"], re.MULTILINE | re.DOTALL
    )
    for line in walk.splitlines():
        outcome = cli(
            workspace, *shlex.split(line.replace("PATH_OR_URL", repository.as_posix()), comments=True)[1:]
        )
        assert outcome.status == 0 and outcome.out, f"{line}\n{outcome.err}"
    assert "radio/" in (workspace.folder / "report.html").read_text("utf-8")


@pytest.fixture(scope="module")
def demo(cli, wipe, cypher, tmp_path_factory):
    """NEO4J_URI names the test server throughout, and nothing may reach it."""
    wipe()
    folder = tmp_path_factory.mktemp("demo")
    try:
        outcome = cli(Workspace(folder), "demo")
        assert outcome.status == 0, outcome.err
        with Workspace(folder / "graphdb-demo") as workspace:
            yield workspace, outcome.err + outcome.out
    finally:
        Workspace(folder / "graphdb-demo").db_stop()
    assert not cypher("MATCH (n) WHERE NOT n:_GraphdbLock RETURN n")


@pytest.fixture
def there(demo, monkeypatch):
    monkeypatch.chdir(demo[0].folder)
    return demo[0]


def test_the_demo_prints_answers_and_commands_that_work(demo, there, cli):
    assert len(demo[1].splitlines()) <= 45
    assert re.findall(r"^(\d)\. ", demo[1], re.MULTILINE) == ["1", "2", "3"]
    assert "knows radio/" in demo[1] and "knows power/" in demo[1]
    assert (there.folder / "report.html").as_uri() in demo[1]
    assert (there.folder / "report.html").stat().st_size > 10_000
    suggested = [
        shlex.split(line)[3:] for line in demo[1].splitlines() if line.startswith("  graphdb-app -C")
    ]
    assert len(suggested) > 3
    for arguments in suggested:
        assert arguments[0] == "db" or cli(there, *arguments).status == 0


@blocks("cypher")
def test_cypher(there, texts):
    for text in texts:
        assert len(there.query(text)), text


@blocks("python")
def test_python(there, texts):
    port = there.server.address.uri.rpartition(":")[2]
    for text in texts:
        exec(text.replace("PORT", port), {})


@blocks("sh")
def test_commands(there, cli, texts):
    headings = {
        example[1].splitlines()[-1]: example[2].partition("\n")[0]
        for page in PAGES.values()
        for example in outputs.EXAMPLE.finditer(page)
    }
    # The two commands of the set-up are what .ci/run itself runs.
    for line in (line for text in texts for line in text.splitlines() if not line.startswith("uv run")):
        program, *arguments = shlex.split(line, comments=True)
        assert program == "graphdb-app"
        outcome = cli(there, *arguments)
        assert outcome.status == 0, f"{line}\n{outcome.out}{outcome.err}"
        if line in headings:
            printed = outcome.out.partition("\n")[0]
            assert printed.split() == headings[line].split(), "Run `python -m scripts.outputs`."


@blocks("toml")
def test_configuration(texts):
    for text in texts:
        assert configured(validated(Config, tomllib.loads(text)))


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    for path, _, anchor in (
        link.partition("#") for link in re.findall(r"\]\((?!http)([^)\s]+)\)", PAGES[name])
    ):
        target = (ROOT / name).parent / path if path else ROOT / name
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def test_the_generated_pages_are_current():
    for name, text in pages().items():
        assert PAGES[f"docs/reference/{name}"] == text, "Run `python -m scripts.reference`."
    assert python_api.FILE.read_text("utf-8") == python_api.text(), "Run `python -m scripts.reference`."
