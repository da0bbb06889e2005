"""Bringing the copies of one address up to date."""

from importlib import import_module

from filelock import FileLock, Timeout

from graphdb_app.base.times import to_seconds
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.sources.live import addresses, copies, services
from graphdb_app.sources.live.run import Run, Settings, explained, understanding
from graphdb_app.sources.options import SourceOptions


def fetch(entry: SourceOptions, settings: Settings, *, pending: bool = False) -> Run:
    """What goes wrong on the way is in the run's `problems`, and is recorded for `status --check`.

    `pending` marks an address that the catalog does not know yet, so that a sync goes on with it after a kill.
    """
    address = addresses.parse(entry.path)
    kind = services.kind_of(address, settings.environment, entry.format)
    if entry.name and kind != "git":
        raise InputError(f"`name` is for a git repository alone, unlike {address.text}.")
    folder = copies.folder_of(settings.workspace, address.text)
    for each in (folder.parent, folder):
        each.mkdir(0o700, exist_ok=True)
    try:
        with FileLock(folder / "lock", timeout=0):
            state = copies.read_state(folder)
            # Without its variable a server passes for plain git, and its issues must not go stale unnoticed.
            state.kind = kind if entry.format or kind != "git" else state.kind or kind
            state.pending = entry.model_dump(exclude_unset=True) if pending else None
            copies.write_state(folder, state)
            run = Run(address, settings, folder, state, to_seconds(entry.since) if entry.since else None)
            try:
                with understanding():
                    _fetch(run)
            except GraphdbError as error:
                run.problems.append(explained(error))
            state.problems = run.problems
            copies.write_state(folder, state)
    except Timeout:
        raise GraphdbError(
            f"Another command is fetching {address.text}. Try again when it is done."
        ) from None
    return run


def _fetch(run: Run) -> None:
    if run.state.kind != "git":
        module = "feeds" if run.state.kind == "calendar" else run.state.kind
        import_module(f"{__package__}.{module}").fetch(run)
        return
    token = services.token_for_git(run.address, run.settings.environment)
    if not run.history(run.address.name, run.address, token) and not run.problems:
        run.notes.append(f"{run.address.text} has no commits yet.")
    if run.problems and run.address.scheme in addresses.WEB and not run.address.path.endswith(".git"):
        run.problems.append(
            "If this is GitHub, GitLab or Jira, name the server in GH_HOST, GITLAB_HOST or JIRA_URL."
        )
