"""Find a Java runtime, or fetch one, and run Neo4j's programs on it."""

import logging
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from graphdb_app.base import progress
from graphdb_app.errors import GraphdbError
from graphdb_app.store.local.jars import Release, cache_folder, library

log = logging.getLogger(__name__)

FETCHED_JAVA = 21
INHERITED = {"HOME", "LD_LIBRARY_PATH", "PATH", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR", "TZ"}
OPTIONS = [
    "-XX:+IgnoreUnrecognizedVMOptions",
    # The JVM measures the memory, so a container's limit counts. The heap starts small and shrinks when idle.
    "-XX:MaxRAMPercentage=25",
    "-Xms128m",
    "-XX:+UseG1GC",
    "-XX:G1PeriodicGCInterval=300000",
    "-XX:+ExitOnOutOfMemoryError",  # Otherwise it stays alive and answers nothing.
    "-XX:+UnlockDiagnosticVMOptions",
    "-XX:-BytecodeVerificationRemote",  # Starts sooner; the jars have just been checksummed.
    "-XX:-UsePerfData",
    "-Dfile.encoding=UTF-8",
    "-Djava.awt.headless=true",
    "-Djava.net.preferIPv4Stack=true",
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")),
]


def command(release: Release) -> list[str]:
    """The start of a command line that runs one of the release's main classes."""
    options = [*OPTIONS, *os.environ.get("GRAPHDB_JAVA_OPTIONS", "").split()]
    return [str(find_java(release.least_java)), *options, "-cp", str(library(release) / "*")]


def environment() -> dict[str, str]:
    """The few variables that Java needs: NEO4J_* and JAVA_TOOL_OPTIONS would reconfigure the server."""
    inherited = {name: value for name, value in os.environ.items() if name in INHERITED}
    # On Linux, Java can open a path that is not ASCII only in a UTF-8 locale.
    return inherited | ({"LC_ALL": "C.UTF-8"} if sys.platform == "linux" else {})


def find_java(least: int) -> Path:
    """The `java` of JAVA_HOME or PATH if its version is at least `least`, otherwise one in the cache."""
    home = os.environ.get("JAVA_HOME")
    for found in (home and shutil.which("java", path=Path(home, "bin")), shutil.which("java")):
        if found and _version(found) >= least:
            return Path(found).absolute()
    return _fetch(max(least, FETCHED_JAVA))


def _version(java: str) -> int:
    """The major version, or 0 for a program that does not run, such as the placeholder on macOS."""
    try:
        answer = subprocess.run([java, "-version"], capture_output=True, env=environment(), timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return 0
    match = re.search(rb'version "(\d+)', answer.stderr)
    return int(match[1]) if match else 0


def _fetch(version: int) -> Path:
    from filelock import FileLock

    folder = cache_folder() / f"java-{version}"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not (folder.is_dir() and (java := shutil.which("java", path=folder / "bin"))):
                _install(version, folder)
                java = shutil.which("java", path=folder / "bin")
    except OSError as error:
        raise _no_java(error) from error
    if not java or not _version(java):
        shutil.rmtree(folder, ignore_errors=True)
        raise _no_java("the one that was downloaded does not run on this system")
    return Path(java)


def _install(version: int, folder: Path) -> None:
    """Download into a scratch folder, then rename: an interrupted download leaves nothing in the way."""
    import cjdk

    log.info("No suitable Java was found. Downloading Temurin %d into %s.", version, folder)
    scratch = folder.with_name(f"{folder.name}.part")
    for leftover in (scratch, folder):
        shutil.rmtree(leftover, ignore_errors=True)
    try:
        with progress.step("Downloading Java"):
            home = cjdk.java_home(
                vendor="temurin-jre", version=str(version), cache_dir=scratch, progress=False
            )
        home.rename(folder)
    except (cjdk.CjdkError, EOFError) as error:
        raise _no_java(error) from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _no_java(cause: object) -> GraphdbError:
    return GraphdbError(
        f"Neo4j needs Java, and none could be fetched: {cause}. Run the command again, install Java 17 or "
        "later (on PATH or in JAVA_HOME), or set NEO4J_URI to use a server of your own."
    )
