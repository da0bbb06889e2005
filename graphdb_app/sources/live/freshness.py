"""Which sources lag behind what they are copies of."""

from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

from graphdb_app.sources.live import copies, git

if TYPE_CHECKING:
    from graphdb_app.sources.catalog.core import Catalog

PROBLEMS_SHOWN = 5


def out_of_date(catalog: "Catalog") -> dict[str, str]:
    """By address or source: what is wrong, and what to do."""
    return unfetched(catalog) | behind(catalog, catalog.sources, ask_remote=True)


def unfetched(catalog: "Catalog") -> dict[str, str]:
    """The addresses whose last fetch failed or did not finish."""
    found = {}
    for address in copies.addresses(catalog.folder):
        state = copies.read_state(copies.folder_of(catalog.folder, address))
        is_loaded = any(address in each.entries for each in catalog.index.sources.values())
        if state.problems:
            outcome = "is stale: its last good tables stay in use" if is_loaded else "is not loaded yet"
            found[address] = f"{address} {outcome}.\n{described(state.problems)}"
        elif state.pending is not None:
            found[address] = (
                f"The first fetch of {address} has not finished. If none is under way, `sync` goes on."
            )
    return found


def behind(catalog: "Catalog", names: Collection[str], *, ask_remote: bool) -> dict[str, str]:
    """The working copies that lack commits of their upstream."""
    paths = {name: catalog.folder / each.path for name, each in catalog.sources.items() if each.path}
    paths = {name: path for name, path in paths.items() if name in names and (path / ".git").exists()}
    with ThreadPoolExecutor(8) as pool:  # they wait for the network
        gaps = list(pool.map(lambda path: git.behind_upstream(path, ask_remote=ask_remote), paths.values()))
    return {
        name: f"{name} is {gap}. Run `git pull` in {paths[name]}; or load its address instead, which each sync fetches."
        for name, gap in zip(paths, gaps, strict=True)
        if gap
    }


def described(problems: list[str]) -> str:
    more = [f"... and {len(problems) - PROBLEMS_SHOWN} more."] * (len(problems) > PROBLEMS_SHOWN)
    return "\n".join(problems[:PROBLEMS_SHOWN] + more)
