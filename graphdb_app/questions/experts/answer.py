"""Who knows about a skill, a project, a topic, or some files."""

import numpy as np
import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.wording import listing
from graphdb_app.catalogue.staffing import Experts
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.ownership.areas import ENOUGH
from graphdb_app.facts.presence import listed, present, roster
from graphdb_app.graph.core import PERSON
from graphdb_app.questions.answer import Answer, Ties, best
from graphdb_app.questions.experts.code import in_files
from graphdb_app.questions.experts.topic import Topic


def experts(facts: Facts, asked: Experts) -> Answer:
    graph, work, knowledge, text = facts.graph, facts.work, facts.knowledge, asked.text
    if not work.labelled("Skill", "Task").any():
        raise Unanswerable("The graph has no skills or tasks. Load people with a `skills` column, or tasks.")
    if not text.strip():
        raise InputError("Say which skill, folder or topic to find experts in.")
    here, wanted, topic = present(work), listed(graph, asked.among), Topic(knowledge, text)
    # A word that is a folder and also a skill or a project is a topic, so that tickets and code both count.
    if knowledge.files.is_path(text) and not topic.is_named:
        found = in_files(knowledge, knowledge.files.read(text).files, here)
        found = found._replace(subjects=topic.folders) if len(topic.folders) else found
    else:
        found = topic.found()

    people = np.flatnonzero((found.scores > 0) & wanted & here)
    enough = found.knowledge >= ENOUGH * found.knowledge[wanted].max(initial=0)
    former = (found.knowledge > 0) & enough & wanted & ~here & ~roster(work).only_coauthor
    gone = listing(best(graph.describe(former, score=found.knowledge[former]), 0)["name"])
    if gone:
        notes.note(f"{'Former experts, who' if len(people) else 'Those who knew it'} are gone: {gone}.")
    elif not len(people):
        notes.note("Nobody lists it as a skill or has finished a task in it.")
    rows = graph.describe(people, score=found.scores[people], node=people, load=work.load[people])
    rows = best(rows, asked.top)
    rows["reason"] = pd.array([found.reason(each) for each in rows["node"]], "str")
    stored: tuple[Ties, ...] = ()
    if len(found.subjects):
        ties = rows[["id", "score", "reason"]].rename(columns={"id": "source"}).assign(topic=text)
        ties = ties.merge(graph.nodes["id"].iloc[found.subjects].rename("target"), how="cross")
        stored = (Ties("EXPERT_IN", PERSON, work.label_of(found.subjects[0]), ties, about=("topic", text)),)
    return Answer(rows[["id", "name", "score", "reason", "load"]], stored, found.details)
