"""What building the graph settled that further events cannot unsettle, so that those need no new build."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphdb_app.base.tables import FORMER_IDS, Tables
from graphdb_app.graph.core import PERSON
from graphdb_app.sources.merge.aliases import Rows
from graphdb_app.sources.merge.identity import LISTED
from graphdb_app.sources.merge.marks import marks_by_person
from graphdb_app.sources.merge.names import BETWEEN_WORDS, words
from graphdb_app.sources.merge.resolving import END, Resolver
from graphdb_app.sources.tables.plain import REFERENCE
from graphdb_app.sources.tables.values import among


@dataclass(frozen=True)
class Spellings:
    """How the people at the ends of edge lists are spelled."""

    people: pd.DataFrame
    """Each text that is `given` or may be, and the `id` that it stands for: none if it is left out."""
    doubted: dict[str, pd.Series]
    """By what is said of them in a summary, those that are in doubt."""
    loose: pd.Series
    """The texts that a new spelling might be taken for, or that might be taken for it."""
    has_list: bool
    """Whether a table lists people."""

    @classmethod
    def of(
        cls,
        rows: pd.DataFrame | None,
        accounts: pd.DataFrame,
        ends: pd.DataFrame,
        found: pd.DataFrame,
        resolver: Resolver,
        bots: list[str],
    ) -> "Spellings":
        """`rows` are the people as the sources give them, and `bots` those who are marked as such."""
        rows = accounts[:0] if rows is None else rows
        ends = ends[ends["label"] == PERSON]
        of_lists = ends[ends["how"] == END]
        ids = accounts["id"][accounts["_origin"].notna() & (accounts["id"] == accounts["_person"])]
        met = of_lists[["given"]].join(found["id"])
        people = pd.concat([ids.to_frame("given").assign(id=ids), met[~among(met["given"], ids)]])
        # Whether a closed account counts depends on its holder's events.
        closed = accounts["_person"][accounts.reindex(columns=["deactivated"])["deactivated"].notna()]
        people = people[~among(people["id"], [*closed, *bots])].drop_duplicates("given", ignore_index=True)

        own_ids = people["given"][among(people["given"], ids)]
        spelled = pd.concat([rows["id"], accounts["id"], ends["given"]])
        named = [rows[name].explode() for name in ("name", "former_ids", FORMER_IDS) if name in rows]
        corrected = pd.Series([text for row in (*resolver.aliases, *resolver.marks) for text in row])
        loose = [
            each.dropna().astype("str") for each in (spelled[~among(spelled, own_ids)], *named, corrected)
        ]
        doubted = {
            what: of_lists["given"][of_lists.index.isin(at)].drop_duplicates()
            for what, at in resolver.doubted.items()
        }
        has_list = bool((rows["_rank"] == LISTED).any())
        return cls(people, doubted, pd.concat(loose).drop_duplicates(ignore_index=True), has_list)

    def including(self, given: pd.Series, marks: Rows) -> "Spellings | None":
        """None if one of these is new, and could be someone whom the sources know in another way."""
        known = self.people["given"][among(self.people["given"], given)]
        new = given[~among(given, known)].drop_duplicates(ignore_index=True)
        if new.empty:
            return self
        accounts = pd.DataFrame({"id": new, "_person": new})
        if new.str.contains("[@ ]").any() or marks_by_person(accounts, marks) or _resemble(new, self.loose):
            return None
        # To strangers it makes no difference who else there is, except that a table might have listed them.
        someone = pd.DataFrame({"id": [""], "_origin": "", "_rank": LISTED})
        resolver = Resolver({PERSON: someone} if self.has_list else {}, ())
        found = resolver.resolve(pd.DataFrame({"label": PERSON, "given": new, "how": END, "uses": 1}))
        doubted = {
            what: pd.concat([self.doubted.get(what), new[at]]) for what, at in resolver.doubted.items()
        }
        return replace(
            self,
            people=pd.concat([self.people, new.to_frame("given").join(found["id"])], ignore_index=True),
            doubted=self.doubted | doubted,
            loose=pd.concat([self.loose, new], ignore_index=True),
        )


@dataclass(frozen=True)
class Settled:
    spellings: Spellings
    origins: pd.Series
    """By each person's id, as `sole_origins` gives them."""
    edge_lists: list[str]
    """The names of the sources that hold nothing else."""
    other_types: set[str]
    """The types of the other sources' edges."""
    column_types: dict[str, str]
    """Of all edges together, where a column that is text in one source is text in all."""


def is_edge_list(tables: Tables, plain: bool) -> bool:
    return plain and not tables.nodes and not {"record", REFERENCE} & set(tables.edges)


def sole_origins(ids: pd.Series, origins: pd.Series) -> pd.Series:
    """By id: its origin, or nothing if it comes with several or with none."""
    (which, distinct), (where, names) = pd.factorize(ids), pd.factorize(origins)
    one = np.empty(len(distinct), np.intp)
    one[which] = where
    one[which[one[which] != where]] = -1
    return pd.Series(names.array.take(one, allow_fill=True), distinct, dtype="str")


def _resemble(new: pd.Series, texts: pd.Series) -> bool:
    """However names and ids are compared, those that match share all their words but initials and leading zeros."""
    telling = [
        {word.lstrip("0") for word in words(each) if len(word) > 1 or not word.isalpha()}
        for each in new.tolist()
    ]
    # As `words`, but quick enough for a million names.
    is_plain = texts.str.fullmatch("[ -&(-~]*")
    pieces = pc.split_pattern_regex(pa.array(texts[is_plain].str.lower(), pa.large_string()), BETWEEN_WORDS)
    others = [word for text in texts[~is_plain].tolist() for word in words(text)]
    used = pd.concat(pd.Series(each, dtype="str") for each in (pc.list_flatten(pieces), others)).str.lstrip(
        "0"
    )
    shared = set(used[among(used, list(set().union(*telling)))].unique())
    return any(each <= shared for each in telling)
