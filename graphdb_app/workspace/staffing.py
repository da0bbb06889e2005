"""`team`, `assign`, `experts` and `classify`, and their backtests."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from graphdb_app.algorithms import classifiers, staffing
from graphdb_app.algorithms.embeddings import stored_name
from graphdb_app.base.times import Moment
from graphdb_app.graph.core import EVENT_COLUMNS
from graphdb_app.workspace.inductive import Inductive, on_device


class Staffing(Inductive):
    def team(
        self,
        *,
        join: str | None = None,
        members: Sequence[str] = (),
        skills: Sequence[str] = (),
        replace: str | None = None,
        method: str = staffing.METHODS.default,
        layer: str | None = None,
        size: int | None = None,
        top: int = 10,
        exclude: Sequence[str] = (),
        max_load: int | None = None,
        among: Sequence[str] = (),
        adverse: Sequence[str] = (),
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """Candidates to `join` a project or some `members`; a team for some `skills`; or who can `replace` one."""
        which = {"join": join, "members": members, "skills": skills, "replace": replace}
        limits = {"size": size, "top": top, "exclude": exclude, "max_load": max_load, "among": among}
        return self._ask_signed(
            "team", common, adverse, method=method, layer=layer, seed=seed, **which, **limits
        )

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
        **common: Any,
    ) -> pd.DataFrame:
        """Who should take a task, a new one with this `title`, or each open task that has no assignee."""
        which: dict[str, Any] = {"task": task, "title": title, "project": project, "skills": skills}
        limits: dict[str, Any] = {
            "top": top,
            "balance": balance,
            "cap": cap,
            "among": among,
            "exclude": exclude,
        }
        return self._ask("assign", "all", common, seed=seed, **which, **limits)

    def experts(self, text: str, *, top: int = 10, among: Sequence[str] = (), **common: Any) -> pd.DataFrame:
        """Who knows about a skill, folder, project or topic."""
        return self._ask("experts", "all", common, text=text, top=top, among=among)

    def classify(
        self,
        target: str,
        *,
        method: str = classifiers.METHODS.default,
        kind: str | None = None,
        per: str | None = None,
        top: int = 20,
        among: Sequence[str] = (),
        adverse: Sequence[str] = (),
        settings: dict[str, Any] | None = None,
        property: str | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """The likeliest value of a property for the nodes that lack it, the surest first."""
        what = {"target": target, "kind": kind, "per": per, "columns": _on_relationships(target, per)}
        how = {"method": method, "settings": on_device(settings, device), "property": property, "seed": seed}
        with self._saving_networks(common):
            return self._ask_signed("classify", common, adverse, top=top, among=among, **what, **how)

    def evaluate_assign(
        self, *, cuts: Sequence[Moment] = (), days: float | None = None, seed: int = 0, **common: Any
    ) -> pd.DataFrame:
        """How `assign` would have done on the tasks of the `days` after each cut; by default, the latest."""
        return self._ask(
            "questions.assign.answer:evaluate_assign", "all", common, cuts=cuts, days=days, seed=seed
        )

    def evaluate_team(
        self,
        *,
        methods: Sequence[str] = (),
        cuts: Sequence[Moment] = (),
        days: float | None = None,
        adverse: Sequence[str] = (),
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How `team(join=...)` would have done on those who joined in the `days` after each cut."""
        how = {"methods": methods, "cuts": cuts, "days": days, "seed": seed}
        return self._ask_signed("questions.team.answer:evaluate_team", common, adverse, **how)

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
        settings: dict[str, Any] | None = None,
        device: str = "cpu",
        seed: int = 0,
        **common: Any,
    ) -> pd.DataFrame:
        """How `classify`'s methods do when only a `labelled` share of the known values is shown to them."""
        what = {"target": target, "kind": kind, "per": per, "columns": _on_relationships(target, per)}
        how = {"methods": methods, "labelled": labelled, "split": split, "seed": seed}
        question, given = "questions.classify.answer:evaluate_classify", on_device(settings, device)
        return self._ask_signed(question, common, adverse, settings=given, **what, **how)

    def _ask_signed(
        self, question: str, common: dict[str, Any], adverse: Sequence[str], **options: Any
    ) -> pd.DataFrame:
        """The question applies `unweighted` itself: a selection would turn a negative rating into a tie."""
        layer = options.get("layer")
        return self._ask(
            question,
            "all",
            {key: value for key, value in common.items() if key != "unweighted"},
            results=[stored_name("ohmnet", layer)] if layer or options.get("method") == "embedding" else [],
            adverse=self._adverse(adverse),
            unweighted=common.get("unweighted", False),
            **options,
        )


def _on_relationships(target: str, per: str | None) -> list[str]:
    """The relationship properties that may hold a target which differs by group: it, in the usual letter cases."""
    return sorted({target, target.lower(), target.capitalize()} - {*EVENT_COLUMNS}) if per else []
