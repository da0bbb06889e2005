"""Which analyses a sync runs: those of graphdb.toml, and any other whose results are stored."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from graphdb_app.catalogue import QUESTIONS
from graphdb_app.config import Analysis, Config
from graphdb_app.engine.asking import Request
from graphdb_app.errors import InputError, unknown
from graphdb_app.graph.selection import Selection
from graphdb_app.store.runs import Run

STORING = {name: each for name, each in QUESTIONS.items() if each.declared.stores}
_SELECTION_FLAGS = {"label": "labels", "type": "types", "source": "sources"}


@dataclass(frozen=True)
class Step:
    request: Request
    origin: Literal["default", "configured", "stored"]
    """A default analysis is passed over when the data cannot answer it; one that was configured is not."""
    run: Run | None = None
    """For a stored one, the run that holds its results."""

    @property
    def name(self) -> str:
        return self.request.asked.declared.analysis

    def with_threads(self, threads: int | None) -> "Step":
        common = self.request.common
        common = common.model_copy(update={"threads": common.threads or threads})
        return replace(self, request=replace(self.request, common=common))


def configured(config: Config) -> list[Step]:
    """A mistake in any of them is an error, before anything runs."""
    if config.analysis is None:
        usual = (each for each in STORING.values() if each.declared.by_default)
        return [Step(Request.of(each, {"write": True}), "default") for each in usual]
    steps = []
    for number, analysis in enumerate(config.analysis, 1):
        try:
            steps.append(Step(_request(analysis), "configured"))
        except InputError as error:
            raise InputError(f"graphdb.toml: analysis[{number}]: {error}") from None
    return steps


def stored(runs: list[Run]) -> list[Step]:
    """The steps that would repeat these runs, the oldest first."""
    steps = []
    for run in (run for run in reversed(runs) if run.analysis in STORING):
        question = STORING[run.analysis]
        known = {*(each.name for each in question.parameters()), *Selection.model_fields}
        options = {key: value for key, value in run.settings.items() if key in known}
        steps.append(Step(Request.of(question, {**options, "write": True}), "stored", run))
    return steps


def _request(analysis: Analysis) -> Request:
    """An entry's keys are the Python keywords, or the command's flags."""
    if (question := STORING.get(analysis.run.replace(" ", "-"))) is None:
        raise unknown("analysis", analysis.run, STORING)
    known = [*(each.name for each in question.parameters()), *Selection.model_fields, "threads"]
    flags = {
        each.option.flag.removeprefix("--"): each.name for each in question.parameters() if each.option.flag
    }
    options: dict[str, Any] = {"write": True}
    for key, value in (analysis.model_extra or {}).items():
        name = (_SELECTION_FLAGS | flags).get(key, key.replace("-", "_"))
        if name not in known:
            raise unknown("key", key, known)
        options[name] = value
    request = Request.of(question, options)
    if family := question.declared.methods:
        family.bind(vars(request.asked)["method"], vars(request.asked).get("settings"))
    return request
