"""The driver's exceptions, as messages for the user."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from neo4j import exceptions

from graphdb_app.errors import GraphdbError, InputError

_CUT_OFF = (
    exceptions.ServiceUnavailable,
    exceptions.SessionExpired,
    exceptions.ConnectionAcquisitionTimeoutError,
    # What the driver raises on a further use of a transaction whose connection broke.
    exceptions.TransactionError,
    exceptions.ResultFailedError,
)
_NEVER_COMMITTED = (
    "DeadlockDetected",
    "LockAcquisitionTimeout",
    "AuthorizationExpired",
    "ForbiddenOnReadOnlyDatabase",
)


class ConnectionLost(GraphdbError):
    """Work was cut short, and may succeed from the start. Its last transaction may have been committed."""


class Transient(ConnectionLost):
    """The server answered with an error that may pass. Unless that was to a commit, nothing was written."""


class RolledBack(Transient):
    """A deadlock or the like, after which nothing was written even if it came at the commit."""


class OverQuota(GraphdbError):
    """The server's plan allows no more nodes or relationships. Nothing was written, and no retry helps."""


class TooLarge(GraphdbError):
    """The transaction needed more memory than the server allows. Nothing was written."""


class Refused(InputError):
    """The server found fault with a statement or its data."""


@contextmanager
def explained(server: str) -> Iterator[None]:
    try:
        yield
    except exceptions.AuthError:
        raise GraphdbError(
            f"{server} refused the user name or password. Check NEO4J_USERNAME and NEO4J_PASSWORD."
        ) from None
    except exceptions.ConfigurationError as error:
        raise InputError(f"{server} is not a usable Neo4j address: {error}") from None
    except exceptions.WriteServiceUnavailable:
        raise Transient(
            f"{server} takes no writes. Its database is read-only, or it is not its cluster's leader."
        ) from None
    except _CUT_OFF as error:
        raise _lost(server, error) from None
    except OSError as error:
        if error.errno != errno.ENOTCONN:  # The one that the driver lets through, from a cut in its greeting.
            raise
        raise _lost(server, error) from None
    except exceptions.Neo4jError as error:
        raise _from_server(server, error) from None
    except exceptions.DriverError as error:
        raise GraphdbError(f"Talking to {server} failed: {error}") from None


def _lost(server: str, error: Exception) -> ConnectionLost:
    cause = str(error).strip().rpartition("\n")[2]
    return ConnectionLost(f"Cannot reach {server}. Is it running, at that address? ({cause})")


def _from_server(server: str, error: exceptions.Neo4jError) -> GraphdbError:
    code, message = error.code or "", error.message or ""
    if "logical size limit" in message:  # Aura's words; its code is that of any failed commit hook.
        return OverQuota(f"{server} has reached its quota: {message}")
    if "MemoryPool" in code or "TransactionMemoryLimit" in code or "TransactionOutOfMemory" in code:
        return TooLarge(f"{server} has too little memory for this. {message}")
    if code.endswith("AccessMode"):
        return Refused("This query writes to the database. Add --write to allow that.")
    if code.endswith("DatabaseNotFound"):
        return GraphdbError(f"{server} has no such database. Check NEO4J_DATABASE. ({message})")
    if code.endswith(("DatabaseUnavailable", "NotALeader")) or "Terminated" in code or "Stopped" in code:
        return ConnectionLost(f"{server} ended the transaction: {message}")
    if code.endswith(_NEVER_COMMITTED):
        return RolledBack(f"{server} did not carry out the transaction: {message}")
    if error.is_retryable():
        return Transient(f"{server} gave up on the transaction: {message}")
    if ".Security." in code or "ReadOnly" in code:
        return GraphdbError(f"{server} does not allow this: {message}")
    if ".ClientError." in code:
        return Refused(message)
    return GraphdbError(
        f"{server} failed: {message} If its disk is full, free some space, restart it and run the command "
        "again; what was committed is safe."
    )
