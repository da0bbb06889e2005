"""A method for each question. Generated from the catalogue by `python -m scripts.reference`."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import pandas as pd

from graphdb_app.base.times import Moment
from graphdb_app.catalogue import QUESTIONS
from graphdb_app.catalogue.options import File
from graphdb_app.engine.asking import Request, ask
from graphdb_app.engine.core import Engine
from graphdb_app.workspace.keywords import Common, Known, Vectors


class Questions(Engine):
    def _ask(self, analysis: str, arguments: dict[str, Any]) -> pd.DataFrame:
        options = {name: value for name, value in arguments.items() if name not in ("self", "common")}
        return ask(self, Request.of(QUESTIONS[analysis], options | arguments.get("common", {})))

    def rank(
        self,
        *,
        method: str = "pagerank",
        start: Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        top: int = 20,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """The most central people, overall or from someone's point of view."""
        return self._ask("rank", locals())

    def communities(
        self,
        *,
        method: str = "leiden",
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """The groups that people really work in."""
        return self._ask("communities", locals())

    def spread(
        self,
        *,
        method: str = "cascade",
        start: Sequence[str] = (),
        where: Mapping[str, Any] | None = None,
        choose: str | None = None,
        top: int = 10,
        runs: int | None = None,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """How far an idea travels, who should start it, and who hears first."""
        return self._ask("spread", locals())

    def profile(
        self,
        *,
        method: str = "erdos-renyi",
        samples: int | None = None,
        property: str = "bow_tie",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """The graph's shape, beside a random graph's."""
        return self._ask("profile", locals())

    def changes(
        self,
        *,
        before: Moment | None = None,
        after: Moment | None = None,
        top: int = 10,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Who rose, fell or moved group, and which ties are new."""
        return self._ask("changes", locals())

    def evaluate_clusters(
        self,
        *,
        methods: Sequence[str] = (),
        target: str | None = None,
        repeats: int = 5,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Communities against known groups."""
        return self._ask("evaluate-clusters", locals())

    def embed(
        self,
        *,
        method: str | None = None,
        dim: int = 128,
        settings: Mapping[str, Any] | None = None,
        layer: str | None = None,
        property: str | None = None,
        out: File | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """A vector for each node; by ProNE unless method says otherwise."""
        return self._ask("embed", locals())

    def similar(
        self,
        id: str,
        *,
        top: int = 10,
        label: str | None = None,
        by: str = "position",
        layer: str | None = None,
        property: str | None = None,
    ) -> pd.DataFrame:
        """The nodes most like one node, from the vector index."""
        return self._ask("similar", locals())

    def evaluate_labels(
        self,
        *,
        methods: Sequence[str] = (),
        target: str = "class",
        labelled: float = 0.5,
        repeats: int = 10,
        split: bool = False,
        dim: int | str | Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Embeddings at predicting a property."""
        return self._ask("evaluate-labels", locals())

    def evaluate_reconstruction(
        self,
        *,
        methods: Sequence[str] = (),
        closeness: str = "cosine",
        dim: int | str | Sequence[int] | None = None,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Embeddings at giving back the graph's own ties."""
        return self._ask("evaluate-reconstruction", locals())

    def links(
        self,
        person: str | None = None,
        *,
        method: str | None = None,
        top: int = 10,
        settings: Mapping[str, Any] | None = None,
        across: str | None = None,
        among: Sequence[str] = (),
        layer: str | None = None,
        relation: str | None = None,
        adverse: Sequence[str] = (),
        signed: bool = False,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """New ties to expect or make, with reasons."""
        return self._ask("links", locals())

    def evaluate_links(
        self,
        *,
        methods: Sequence[str] = (),
        cut: Moment | None = None,
        hide: float | None = None,
        repeats: int = 1,
        settings: Mapping[str, Any] | None = None,
        vectors: Vectors = (),
        relations: Sequence[str] = (),
        adverse: Sequence[str] = (),
        signed: bool = False,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Link methods on the ties that really came next."""
        return self._ask("evaluate-links", locals())

    def stakeholders(
        self,
        project: str | None = None,
        *,
        top: int = 20,
        among: Sequence[str] = (),
        samples: int | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Who matters now, overall or to a project, and in what way."""
        return self._ask("stakeholders", locals())

    def what_if(
        self, leaves: Sequence[str] = (), *, among: Sequence[str] = (), top: int = 0, **common: Unpack[Common]
    ) -> pd.DataFrame:
        """What a departure would leave uncovered, with successors; or each project's bus factor."""
        return self._ask("what-if", locals())

    def plan(
        self, project: str | None = None, *, late: Sequence[str] = (), top: int = 10, **common: Unpack[Common]
    ) -> pd.DataFrame:
        """A project's critical path and cycles, whom its late tasks and risks reach, and who should talk."""
        return self._ask("plan", locals())

    def ownership(
        self, path: str | None = None, *, files: bool = False, top: int = 20, **common: Unpack[Common]
    ) -> pd.DataFrame:
        """Who knows each living part of the code, and which parts rest on one person or on nobody."""
        return self._ask("ownership", locals())

    def evaluate_ownership(
        self,
        *,
        cuts: Sequence[Moment] = (),
        days: float | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """The experts on each file against who really changed it next."""
        return self._ask("evaluate-ownership", locals())

    def reviewers(
        self,
        task: str | None = None,
        *,
        files: Sequence[str] = (),
        diff: str | None = None,
        author: Sequence[str] = (),
        project: str | None = None,
        top: int = 3,
        among: Sequence[str] = (),
        exclude: Sequence[str] = (),
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Who should review a change, with reasons and their open load."""
        return self._ask("reviewers", locals())

    def codeowners(
        self,
        *,
        check: bool = False,
        project: str | None = None,
        file: File | None = None,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Draft a CODEOWNERS file for GitHub or GitLab, or check the repository's own."""
        return self._ask("codeowners", locals())

    def evaluate_reviewers(
        self,
        *,
        cuts: Sequence[Moment] = (),
        days: float | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Suggested reviewers against who really reviewed the next changes."""
        return self._ask("evaluate-reviewers", locals())

    def team(
        self,
        *,
        join: str | None = None,
        members: Sequence[str] = (),
        skills: Sequence[str] = (),
        replace: str | None = None,
        mentor: str | None = None,
        method: str = "auto",
        layer: str | None = None,
        size: int | None = None,
        top: int = 10,
        exclude: Sequence[str] = (),
        max_load: int | None = None,
        among: Sequence[str] = (),
        adverse: Sequence[str] = (),
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Who should join a team, form one that covers some skills, replace someone or guide a newcomer."""
        return self._ask("team", locals())

    def assign(
        self,
        task: str | None = None,
        *,
        title: str | None = None,
        project: str | None = None,
        skills: Sequence[str] = (),
        top: int = 3,
        balance: bool = False,
        cap: int | None = None,
        among: Sequence[str] = (),
        exclude: Sequence[str] = (),
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Who should take a task, with reasons and their open load."""
        return self._ask("assign", locals())

    def experts(
        self, text: str, *, top: int = 10, among: Sequence[str] = (), **common: Unpack[Common]
    ) -> pd.DataFrame:
        """Who knows about a skill, a topic, a file or a folder."""
        return self._ask("experts", locals())

    def classify(
        self,
        target: str,
        *,
        method: str = "auto",
        kind: str | None = None,
        per: str | None = None,
        top: int = 20,
        among: Sequence[str] = (),
        adverse: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Fill in a missing role, team or other property, with how sure that is."""
        return self._ask("classify", locals())

    def evaluate_assign(
        self,
        *,
        cuts: Sequence[Moment] = (),
        days: float | None = None,
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Suggested assignees against who really took the next tasks."""
        return self._ask("evaluate-assign", locals())

    def evaluate_team(
        self,
        *,
        methods: Sequence[str] = (),
        cuts: Sequence[Moment] = (),
        days: float | None = None,
        adverse: Sequence[str] = (),
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Suggested members against who really joined next."""
        return self._ask("evaluate-team", locals())

    def evaluate_classify(
        self,
        target: str = "class",
        *,
        methods: Sequence[str] = (),
        kind: str | None = None,
        per: str | None = None,
        labelled: float = 0.5,
        split: bool = False,
        adverse: Sequence[str] = (),
        settings: Mapping[str, Any] | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Predicted values against hidden ones."""
        return self._ask("evaluate-classify", locals())

    def subgraphs_classify(
        self,
        of: str = "project",
        *,
        target: str = "class",
        known: Known = None,
        method: str = "gin",
        readout: str = "sum",
        folds: int = 10,
        top: int = 20,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """A class for each subgraph, with its probability and a cross-validated score."""
        return self._ask("subgraphs-classify", locals())

    def subgraphs_embed(
        self,
        of: str = "project",
        *,
        method: str = "gin",
        readout: str = "sum",
        dim: int = 32,
        settings: Mapping[str, Any] | None = None,
        property: str | None = None,
        out: File | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """A vector for each subgraph, learned without labels."""
        return self._ask("subgraphs-embed", locals())

    def evaluate_subgraphs(
        self,
        of: str = "project",
        *,
        target: str = "class",
        known: Known = None,
        methods: Sequence[str] = (),
        readouts: Sequence[str] = (),
        folds: int = 10,
        settings: Mapping[str, Any] | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Unpack[Common],
    ) -> pd.DataFrame:
        """Whole-graph classifiers, cross-validated; gin and sum by default."""
        return self._ask("evaluate-subgraphs", locals())
