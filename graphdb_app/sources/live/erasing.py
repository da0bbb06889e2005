"""Taking forgotten people out of fetched records."""

import hashlib
import re
from functools import cache
from typing import Any

import pandas as pd

from graphdb_app.sources.live.records import Records
from graphdb_app.sources.merge.forgetting import Forgotten


def keep_out(records: Records, forgotten: Forgotten) -> None:
    """Erase them from the records that are saved, and from those to come."""
    if not forgotten.hashes:
        return
    system = records.mark("system")
    system = "mail" if system == "calendar" else system

    @cache
    def is_forgotten(account: str) -> bool:
        # By id alone: an account with a forgotten address must reach the catalog, which then learns its id.
        people = pd.DataFrame({"id": [f"{system}:{account}", f"{system}:{account.lower()}"]}, dtype="str")
        return bool(forgotten.rows(people, plain=False).any())

    def cleaned(value: Any, field: str = "") -> Any:
        if isinstance(value, list):
            return [each for each in map(cleaned, value) if each is not None]
        if isinstance(value, dict):
            if "login" in value:
                return None if is_forgotten(value["login"]) else value
            spared = ("path", "project") if "system" in value else ()  # ids are made of these
            return {name: each if name in spared else cleaned(each, name) for name, each in value.items()}
        if field == "body":
            return re.sub(r"@(\S+)", lambda found: "" if is_forgotten(found[1]) else found[0], value or "")
        return forgotten.scrubbed(value, ()) if isinstance(value, str) else value

    records.clean = cleaned
    digest = hashlib.sha256(repr(sorted(forgotten.hashes)).encode()).hexdigest()
    if records.mark("forgotten") != digest:
        records.clean_all()
        records.save(forgotten=digest)
