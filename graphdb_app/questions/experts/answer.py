"""Who knows about a skill, a project, a topic, or some files."""

import pandas as pd

from graphdb_app.base import notes
from graphdb_app.base.matrices import keep_columns
from graphdb_app.base.wording import listing
from graphdb_app.catalogue.staffing import Experts
from graphdb_app.errors import InputError, Unanswerable
from graphdb_app.facts.core import Facts
from graphdb_app.facts.nouns import nouns
from graphdb_app.facts.ownership.areas import ENOUGH
from graphdb_app.facts.ownership.cover import prepare_code
from graphdb_app.facts.presence import listed, present, roster
from graphdb_app.graph.core import FILE, PERSON
from graphdb_app.questions.answer import Answer, Ties, best
from graphdb_app.questions.experts.code import in_files
from graphdb_app.questions.experts.topic import Topic, words_in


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

    scores, known = keep_columns(found.scores, wanted & here), keep_columns(found.knowledge, wanted)
    people, absent = scores.indices, ~(here[known.indices] | roster(work).only_coauthor[known.indices])
    former = absent & (known.data >= ENOUGH * known.data.max(initial=0))
    gone = listing(
        work.names[best(pd.DataFrame({"node": known.indices, "score": known.data})[former], 0)["node"]]
    )
    if gone:
        notes.note(f"{'Former experts, who' if len(people) else 'Those who knew it'} are gone: {gone}.")
    elif not len(people):
        notes.note("Nobody lists it as a skill or has finished a task in it.")
    rows = best(pd.DataFrame({"node": people, "score": scores.data}), asked.top)
    rows = rows.assign(id=work.ids[rows["node"]], name=work.names[rows["node"]], load=work.load[rows["node"]])
    rows["reason"] = pd.array([found.reason(each) for each in rows["node"]], "str")
    stored: tuple[Ties, ...] = ()
    if len(found.subjects):
        ties = rows[["id", "score", "reason"]].rename(columns={"id": "source"}).assign(topic=text)
        ties = ties.merge(pd.Series(work.ids[found.subjects], name="target"), how="cross")
        stored = (Ties("EXPERT_IN", PERSON, work.label_of(found.subjects[0]), ties, about=("topic", text)),)
    return Answer(rows[["id", "name", "score", "reason", "load"]], stored, found.details)


def prepare(facts: Facts) -> None:
    work, knowledge = facts.work, facts.knowledge
    _ = roster(work), work.ids, work.names, work.load, work.skill_names, knowledge.folder_skills
    _ = nouns(work.graph), work.required_by, work.tasks_in, work.credited, work.declared_by, work.finished_at
    for label in ("Skill", "Task", FILE):
        words_in(knowledge, label)
    prepare_code(knowledge)
