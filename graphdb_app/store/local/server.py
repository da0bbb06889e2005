"""The Neo4j server that belongs to one folder."""

import logging
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

from graphdb_app.base import progress
from graphdb_app.errors import GraphdbError, InputError
from graphdb_app.store.address import Address
from graphdb_app.store.local import admin, java, process, settings, startup
from graphdb_app.store.local.data import DATABASE, creating_databases, ensure_password, read_password
from graphdb_app.store.local.jars import LTS, Release
from graphdb_app.store.local.settings import HOST, Ports

log = logging.getLogger(__name__)


class LocalServer:
    """A Neo4j Community server on loopback, with its data, settings and logs in `home`."""

    def __init__(self, home: Path, release: Release = LTS) -> None:
        self.home = home.resolve()
        self.release = release
        self.password_file = self.home / "password"
        self._pid_file = self.home / "pid"  # Written once the server answers, removed before it is stopped.
        self._data = self.home / "data"
        self._replaced = self.home / "data-before-restore"
        self._scratch = self.home / "restoring"
        self._scrub_due = self.home / "scrub-due"  # Outlives a scrub that was killed or found no room.

    @property
    def pid(self) -> int | None:
        """The server's process, or None when it is not running."""
        found = self._answering() or next(iter(self._processes()), None)
        return found.process.pid if found else None

    @property
    def address(self) -> Address | None:
        """Where the server answers, or None when it is not running."""
        ports = settings.kept_ports(self.home) if self._answering() else None
        return self._address(ports) if ports and read_password(self.password_file) else None

    def start(self) -> Address:
        """Start the server unless it is running, and return once its database answers."""
        if address := self.address:
            return address
        with self._locked():
            if address := self.address:
                return address
            address = self._finish_scrub() or self._start()
        log.info(
            "Started Neo4j at %s. It stays running until you run `graphdb-app db stop` in this workspace, "
            "or `graphdb-app db stop --all` anywhere.",
            address.uri,
        )
        return address

    def stop(self) -> bool:
        """Stop the server, and say whether it was running."""
        if not self.home.exists():  # Locking would bring a deleted folder back.
            return self._stop()
        with self._locked():
            return self._stop()

    def browser_url(self) -> str:
        """Start the server, and give Neo4j Browser's address, with all of the login but the password."""
        self.start()
        with self._locked():
            address = self._start_up_to_date()
        ports = settings.kept_ports(self.home)
        assert ports
        login = urlencode({"dbms": f"bolt://{address.username}@{HOST}:{ports.bolt}", "db": DATABASE})
        return f"http://{HOST}:{ports.http}/browser/?{login}"

    def dump(self, file: Path) -> None:
        """Write the graph and its indexes to a file. A running server pauses meanwhile."""
        if file.is_dir() or not file.parent.is_dir():
            raise InputError(f"Cannot write a backup to {file}: name a file in a folder that exists.")
        with self._locked(), progress.step("Backing up the database"):
            running = self._stop()
            try:
                self._undo_restore()
                try:
                    admin.dump(self.home, self.release, file)
                except admin.AdminError:
                    # After a crash, only the server can bring the files to the clean state that a dump needs.
                    self._start()
                    self._stop()
                    admin.dump(self.home, self.release, file)
            finally:
                if running:
                    self._start()

    def restore(self, file: Path) -> None:
        """Replace the graph with a dump. The present one is kept until the server has opened the new one."""
        if not file.is_file():
            raise InputError(f"There is no backup at {file}.")
        with self._locked(), progress.step("Restoring the database"):
            running = self.pid is not None
            try:
                self._unpack(file)
                self._stop()
                self._undo_restore()
                self._data.mkdir(exist_ok=True)
                graph = shutil.ignore_patterns(DATABASE)  # The present logins stay.
                shutil.copytree(self._data, self._scratch / "data", ignore=graph, dirs_exist_ok=True)
                self._swap_in("The backup was not restored")
            finally:
                shutil.rmtree(self._scratch, ignore_errors=True)
                if not running:
                    self._stop()
                elif not self.address:
                    self._start()

    def scrub(self) -> None:
        """Remove deleted data from the server's files. A running server pauses meanwhile.

        The work is done on a copy. If it fails or is killed, the graph is as it was, and the next start
        tries again.
        """
        if not self._data.exists() and not self._replaced.exists():
            return
        with self._locked():
            running = self.pid is not None
            self._scrub_due.touch()
            try:
                self._scrub()
            finally:
                if not running:
                    self._stop()
                elif not self.address:
                    self._start()

    def files_holding(self, texts: Iterable[str]) -> list[Path]:
        """The server's files in which a search of the bytes finds any of the texts."""
        from graphdb_app.store.local import remnants

        return remnants.files_holding(self.home, texts)

    def _finish_scrub(self) -> Address | None:
        if self._scrub_due.exists():
            try:
                self._scrub()
            except GraphdbError as error:
                log.warning("%s", error)
        return self.address

    def _scrub(self) -> None:
        from graphdb_app.store.local import upkeep  # Brings NumPy, which a start can do without.

        failure = f"Deleted data was not yet removed from the files in {self.home}"
        with progress.step("Removing deleted data from the database's files"):
            try:
                self._make_scrubbed_copy()
            except (GraphdbError, OSError) as error:
                shutil.rmtree(self._scratch, ignore_errors=True)
                raise GraphdbError(f"{failure}. {error}") from error
            shutil.rmtree(self.home / "logs", ignore_errors=True)
            address = self._swap_in(failure)
            self._scrub_due.unlink()
            upkeep.await_indexes(address)

    def _make_scrubbed_copy(self) -> None:
        from graphdb_app.store.local import remnants, upkeep

        address = self._start_up_to_date()
        if (found := upkeep.store_format(address)) != remnants.FORMAT:
            self._scrub_due.unlink()  # No later try would do better.
            raise GraphdbError(f"Their format is {found}, and not {remnants.FORMAT}.")
        if (needed := remnants.room_needed(self._data)) > shutil.disk_usage(self.home).free:
            raise GraphdbError(f"That takes {needed / 1e6:,.0f} MB of free space on the disk.")
        old_log = remnants.log_files(self._data)
        upkeep.start_new_log_files(address)
        self._stop()
        if old_log & remnants.log_files(self._data):
            raise GraphdbError("Neo4j did not stop cleanly.")
        shutil.rmtree(self._scratch, ignore_errors=True)
        remnants.copy_without_remnants(self._data, self._scratch / "data")

    def _start_up_to_date(self) -> Address:
        """A server that an earlier graphdb-app started runs with that one's settings, until it is restarted."""
        address = self.address
        return address if address and settings.is_up_to_date(self.home) else self._start()

    def _unpack(self, file: Path) -> None:
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        try:
            admin.load(self._scratch, self.release, file)
        except admin.AdminError as error:
            raise InputError(f"{file} is not a whole backup, so nothing was changed. {error}") from error

    def _swap_in(self, failure: str) -> Address:
        """Start on the data in the scratch folder. The present data is kept until the server has answered."""
        self._data.rename(self._replaced)
        try:
            (self._scratch / "data").rename(self._data)
            pid, address = self._launch()
        except BaseException as error:
            self._undo_restore()
            if isinstance(error, GraphdbError | OSError):
                raise GraphdbError(f"{failure}, and nothing was changed. {error}") from error
            raise
        self._replaced.rename(self._scratch / "replaced")  # The one step that makes the swap final.
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._pid_file.write_text(str(pid))
        return address

    def _undo_restore(self) -> None:
        """Bring back the data that a failed or interrupted restore or scrub had set aside."""
        if self._replaced.exists():
            shutil.rmtree(self._data, ignore_errors=True)
            self._replaced.rename(self._data)

    def _start(self) -> Address:
        self._stop()  # Any process left by an interrupted start, or by a folder that was moved or deleted.
        self._undo_restore()
        shutil.rmtree(self._scratch, ignore_errors=True)
        pid, address = self._launch()
        self._pid_file.write_text(str(pid))
        return address

    def _launch(self) -> tuple[int, Address]:
        logs = self.home / "logs"
        self.home.chmod(0o700)
        ensure_password(self.password_file, self._data)
        startup.fresh_logs(logs)
        command = java.command(self.release)  # Before the ports are chosen: it may download for a while.
        ports = settings.choose_ports(self.home)
        settings.write_conf(self.home, ports, self.release.settings)
        address = self._address(ports)
        try:
            with progress.step("Starting Neo4j"), creating_databases(self._data):
                child = process.launch(self.home, command, self.release.main_class, logs / startup.CONSOLE)
                startup.await_answer(child, address, logs, self.password_file)
        except BaseException:
            self._stop()
            raise
        return child.pid, address

    def _stop(self) -> bool:
        self._pid_file.unlink(missing_ok=True)
        found = self._processes()
        for server in found:
            server.end()
        return bool(found)

    def _answering(self) -> process.ServerProcess | None:
        try:
            found = process.recognise(int(self._pid_file.read_text()))
        except (OSError, ValueError, OverflowError):
            return None
        return found if found and found.serves(self.home) else None

    def _processes(self) -> list[process.ServerProcess]:
        return [server for server in process.all_servers() if server.touches(self.home)]

    def _address(self, ports: Ports) -> Address:
        password = read_password(self.password_file)
        return Address(f"bolt://{HOST}:{ports.bolt}", password=password, database=DATABASE)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """One start, stop, backup, restore or scrub at a time, across threads and processes."""
        from filelock import FileLock

        try:
            self.home.mkdir(0o700, parents=True, exist_ok=True)
            with FileLock(self.home / "lock"):
                yield
        except OSError as error:
            raise GraphdbError(f"Cannot manage the Neo4j server in {self.home}: {error}") from error


def running_servers() -> list[LocalServer]:
    """This user's managed servers, including those whose folder has since been moved or deleted."""
    return [LocalServer(home) for home in sorted({server.home for server in process.all_servers()})]
