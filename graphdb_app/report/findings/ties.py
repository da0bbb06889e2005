"""What the ties alone show: people through whom too much runs, and people whom nobody deals with."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphdb_app.base.matrices import counts, keep_columns, keep_rows, largest_first, row
from graphdb_app.base.wording import count, people, percent
from graphdb_app.facts.organisation import Organisation
from graphdb_app.report.cover import on_staff, passers_by
from graphdb_app.report.findings.core import Finding, Nameless, Naming, severity, verb, worst
from graphdb_app.report.study import Study

FEWEST_CUT_OFF = 3
TOO_MUCH, TIMES_TYPICAL = 0.2, 4
"""Someone is overloaded with this share of all dealings, if that is so many times a typical person's."""
USUAL_CONTACTS = 3
"""To have no contact stands out only where a typical person has this many."""


def bridges(study: Study) -> Iterator[Finding]:
    from graphdb_app.facts.traversal import cut_off_by

    org = study.org
    if study.groups_only or not (ties := _among_regulars(org)).nnz:
        return
    # Outsiders with a single contact are no group that depends on it.
    kept = on_staff(org) | (counts(ties) > 1)
    ties = keep_rows(keep_columns(ties, kept), kept)
    cut, strength = cut_off_by(ties), ties.sum(axis=1).round(9)
    scores = severity(0.25, 0.6, cut, 10) * (cut >= FEWEST_CUT_OFF)
    for person in worst(scores):
        others = np.arange(org.graph.size) != person
        piece = connected_components(keep_rows(keep_columns(ties, others), others), directed=False)[1]
        contacts, sizes = largest_first(ties, person), np.bincount(piece)
        main = piece[contacts][np.argmax(sizes[piece[contacts]])]
        group = np.flatnonzero(np.isin(piece, piece[contacts]) & (piece != main))
        if sizes[main] < FEWEST_CUT_OFF:  # there is no rest to be cut off from
            continue
        say, group = Naming(org), group[np.argsort(-strength[group], kind="stable")]
        partner = contacts[piece[contacts] == main][0]
        yield Finding(
            kind="bridge",
            subject=org.ids[person],
            severity=scores[person],
            headline=f"{people(len(group))} are tied to the rest only through {say(person)}.",
            stake=f"Without {say(person)}, they would be cut off.",
            evidence=(f"They are {say(group, 5)}.",),
            step=f"Introduce {say(group[0])} to {say(partner)}, who works closely with {say(person)}.",
            people=say.people,
        )


def overloaded(study: Study) -> Iterator[Finding]:
    org = study.org
    if not (ties := _among_regulars(org)).nnz:
        return
    share = 2 * ties.sum(axis=1) / ties.sum()
    person, typical = int(share.round(9).argmax()), float(np.median(share[share > 0]))
    if share[person] >= max(TOO_MUCH, TIMES_TYPICAL * typical):
        say, contacts = Naming(org), largest_first(ties, person)
        shared = ties[contacts][:, contacts].sign().sum(axis=1)
        deputy, also = contacts[shared.argmax()], shared.max()
        stake = "Others wait when that person is busy or away."
        yield Finding(
            kind="overloaded",
            subject=org.ids[person],
            severity=float(severity(0.2, 0.5, share[person], 0.3)),
            headline=f"{say(person)} has a part in {percent(share[person])} of all recent collaboration.",
            stake=stake,
            evidence=(
                f"{say(person)} has {count(len(row(org.closeness, person)), 'contact')}.",
                f"A typical person has a part in {percent(typical)}.",
            ),
            step=f"Ask {say(deputy)} to take some of the requests that go to {say(person)}."
            + f" {say(deputy)} already works with {also:,.0f} of the same people." * bool(also),
            people=say.people,
        )


def isolated(study: Study) -> Iterator[Finding]:
    """Only people of a team: anyone else may be an outsider who wrote once."""
    org = study.org
    staff, contacts = org.here & (counts(org.member_of) > 0), counts(org.closeness)
    alone = np.flatnonzero(staff & (contacts == 0))
    if not len(alone) or (typical := np.median(contacts[staff])) < USUAL_CONTACTS:
        return
    say, have = Naming(org), verb(len(alone), "has", "have")
    mates = np.flatnonzero(org.here & (org.member_of @ org.member_of[[alone[0]]].toarray()[0] > 0))
    mate = mates[contacts[mates].argmax()]
    stake = "They may be new or overlooked, or their work may leave no record."
    evidence = f"A typical member of a team has {count(typical, 'contact')}."
    yield Finding(
        kind="isolated",
        subject=org.ids[alone[0]],
        severity=float(severity(0.1, 0.3, len(alone), 5)),
        headline=f"{say(alone, 2)} {have} no contacts.",
        stake=stake,
        evidence=(evidence,),
        step=f"Ask {say(mate)}, of the same team, to check in with {say(alone[0])}."
        if contacts[mate]
        else f"Check in with {say(alone[0])}.",
        people=say.people,
        nameless=Nameless(
            f"{people(len(alone))} have no contacts.", stake, "Ask each team to check in with them."
        )
        if len(alone) >= study.smallest
        else None,
    )


def _among_regulars(org: Organisation) -> sparse.csr_array:
    """Reporting lines alone say nothing of who deals with whom."""
    kept = ~passers_by(org) & (not org.dealings.typed("REPORTS_TO").all())
    return keep_rows(keep_columns(org.closeness, kept), kept)
