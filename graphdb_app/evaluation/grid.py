"""Methods and grids of their settings, as `evaluate` takes them: `--method node2vec --set p=0.25,1,4`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from graphdb_app.base.methods import Family
from graphdb_app.errors import InputError, unknown

LARGEST_GRID = 1000


@dataclass(frozen=True)
class Variant:
    name: str
    """The method and the settings that were given for it, such as `node2vec p=0.25 q=1`."""
    method: str
    settings: dict[str, Any]


def variants(
    family: Family, methods: Iterable[str], settings: Mapping[str, Any] | None = None
) -> list[Variant]:
    """Each method with each combination of the settings that it has, all checked before any is run.

    Several values are a list, or text with commas. An option that is itself a list is taken whole.
    """
    options = {method: family.options(method) for method in methods}
    given = {key.replace("-", "_"): value for key, value in (settings or {}).items()}
    for key in given:
        if not any(key in known for known in options.values()):
            raise unknown("option", key, {name for known in options.values() for name in known})
    found = {}
    for method, known in options.items():
        axes = {key: _values(key, value, known[key]) for key, value in given.items() if key in known}
        if (size := prod(map(len, axes.values()))) > LARGEST_GRID:
            raise InputError(
                f"The grid has {size:,} combinations for {method}; the limit is {LARGEST_GRID:,}."
            )
        for values in product(*axes.values()):
            chosen = dict(zip(axes, values, strict=True))
            family.bind(method, chosen)
            shown = (f"{key}={value}" for key, value in chosen.items() if not _is_list(known[key]))
            name = " ".join([method, *shown])
            found[name] = Variant(name, method, chosen)
    return list(found.values())


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _values(key: str, value: Any, default: object) -> list[Any]:
    if _is_list(default):
        return [value]
    if isinstance(value, str):
        return [each.strip() for each in value.split(",")]
    if _is_list(value) and not value:
        raise InputError(f"The grid has no value for {key}.")
    return list(value) if _is_list(value) else [value]
