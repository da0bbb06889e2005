"""The jars of a Neo4j release, fetched into the user's cache and checked against pinned SHA-256 sums."""

import hashlib
import logging
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from graphdb_app.base import progress
from graphdb_app.errors import GraphdbError

if TYPE_CHECKING:
    from requests import Session

log = logging.getLogger(__name__)

CONNECTIONS = 8


@dataclass(frozen=True)
class Release:
    """A version of Neo4j Community and what it takes to run it."""

    version: str
    manifest: Path
    """A line per jar, `SHA256 group:artifact:version[:classifier]`, as scripts/pin_jars.py prints it."""
    main_class: str = "org.neo4j.server.CommunityEntryPoint"
    least_java: int = 17
    settings: dict[str, str] = field(default_factory=dict)


LTS = Release("5.26.30", Path(__file__).with_name("neo4j-lts.sha256"))


class Jar(NamedTuple):
    sha256: str
    coordinates: str

    @property
    def name(self) -> str:
        return self.coordinates.replace(":", "-") + ".jar"

    @property
    def maven_path(self) -> str:
        group, artifact, version, *classifier = self.coordinates.split(":")
        file = "-".join([artifact, version, *classifier]) + ".jar"
        return "/".join([*group.split("."), artifact, version, file])

    def is_in(self, folder: Path) -> bool:
        try:
            with (folder / self.name).open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest() == self.sha256
        except FileNotFoundError:
            return False


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    chosen = os.environ.get("GRAPHDB_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else user_cache_path("graphdb-app", appauthor=False)


def library(release: Release) -> Path:
    """The folder that holds the release's jars, after fetching any that is missing or damaged."""
    from filelock import FileLock

    jars = [Jar(*line.split()) for line in release.manifest.read_text().splitlines()]
    # The whole folder goes on the class path, so two manifests must never share one.
    pins = hashlib.sha256("".join(jar.sha256 for jar in jars).encode()).hexdigest()[:8]
    folder = cache_folder() / f"neo4j-{release.version}-{pins}"
    try:
        if _missing(jars, folder):
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if missing := _missing(jars, folder):  # Whoever held the lock may have fetched them.
                    log.info("Downloading Neo4j Community %s (GPL v3) into %s.", release.version, folder)
                    _download_all(missing, folder)
    except OSError as error:
        raise GraphdbError(
            f"Cannot keep Neo4j in {folder}: {error.strerror or error}. Set GRAPHDB_CACHE to another folder."
        ) from error
    return folder


def _missing(jars: list[Jar], folder: Path) -> list[Jar]:
    with ThreadPoolExecutor() as pool:
        present = pool.map(lambda jar: jar.is_in(folder), jars)
        return [jar for jar, found in zip(jars, present, strict=True) if not found]


def _download_all(jars: list[Jar], folder: Path) -> None:
    import requests
    from jgo.constants import MAVEN_CENTRAL_URL
    from requests.adapters import HTTPAdapter, Retry

    base = (os.environ.get("GRAPHDB_MAVEN_URL") or MAVEN_CENTRAL_URL).rstrip("/")
    retry = Retry(2, backoff_factor=0.3, status_forcelist=[429, 500, 502, 503, 504], raise_on_status=False)
    with requests.Session() as session, ThreadPoolExecutor(CONNECTIONS) as pool:
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry))
        downloads = pool.map(lambda jar: _download(session, base, jar, folder), jars)
        try:
            for _ in progress.track(downloads, "Downloading Neo4j", len(jars)):
                pass
        finally:
            pool.shutdown(cancel_futures=True)


def _download(session: "Session", base: str, jar: Jar, folder: Path) -> None:
    import requests

    try:
        response = session.get(f"{base}/{jar.maven_path}", timeout=(10, 60))
    except requests.RequestException as error:
        # The error's own text may quote the address, and with it a mirror's password.
        raise _failure(base, jar, f"the connection failed ({type(error).__name__})") from None
    if not response.ok:
        raise _failure(base, jar, f"the answer was {response.status_code} {response.reason}")
    if hashlib.sha256(response.content).hexdigest() != jar.sha256:
        raise _failure(base, jar, "what arrived does not have the pinned checksum")
    partial = folder / f"{jar.name}.part"
    partial.write_bytes(response.content)
    partial.replace(folder / jar.name)


def _failure(base: str, jar: Jar, cause: str) -> GraphdbError:
    host = urlsplit(base).hostname or "GRAPHDB_MAVEN_URL"
    return GraphdbError(
        f"Could not download Neo4j ({jar.coordinates}) from {host}: {cause}. Run the command again to "
        "resume, set GRAPHDB_MAVEN_URL to a Maven mirror, or set NEO4J_URI to use a server of your own."
    )
