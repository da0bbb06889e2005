"""Who knows a file, a folder or a glob."""

import numpy as np

from graphdb_app.base.arrays import Bools, Ints
from graphdb_app.base.matrices import all_in_one_row
from graphdb_app.facts.ownership.cover import NEIGHBOURS_ONLY
from graphdb_app.facts.ownership.knowledge import Knowledge
from graphdb_app.facts.ownership.nearness import Nearness
from graphdb_app.facts.ownership.record import Record
from graphdb_app.questions.experts.found import Found


def in_files(knowledge: Knowledge, files: Ints, here: Bools) -> Found:
    knowledge.warn_of_short_histories(files)
    asked = all_in_one_row(files, len(here))
    signals, record = Nearness(knowledge, here).signals(asked), Record.of_files(knowledge, files)
    scores = all_in_one_row(signals.people, len(here), signals.scores[0])

    def reason(person: int) -> str:
        if told := record.told(0, person):
            return told
        together = signals.companions[0, np.searchsorted(signals.people, person)] > 0
        return f"{NEIGHBOURS_ONLY}: files {'that change with it' if together else 'in the folders around it'}"

    known = (asked @ knowledge.by_file).sorted_indices()
    return Found(scores, known, reason, knowledge.files.standing_for(files), {"files": len(files)})
