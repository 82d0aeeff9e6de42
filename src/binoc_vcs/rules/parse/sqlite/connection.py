"""Open a database as SQLite itself would see it, without writing to the user's files."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from binoc_vcs.sdk import DamagedError, Item, TooLargeError, UnreadableError, UnsupportedError
from binoc_vcs.sdk.items import beside

if TYPE_CHECKING:
    import sqlite3

JOURNALS = ("-wal", "-journal")
_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")


class Recovered(Item):
    """A copy of a database with its write-ahead log applied, or its hot journal rolled back."""

    def __init__(self, database: Item, journals: dict[str, Item]) -> None:
        super().__init__(database.name)
        self.files = {"": database, **journals}

    def open(self) -> IO[bytes]:
        return self.local_path().open("rb")

    def write_to(self, target: IO[bytes]) -> None:
        with tempfile.TemporaryDirectory(prefix="binoc-") as folder:
            for ending, item in self.files.items():
                with Path(folder, f"copy{ending}").open("wb") as copy:
                    item.write_to(copy)
            _refuse_a_shared_transaction(Path(folder, "copy-journal"))
            with _connected(Path(folder, "copy").as_uri()) as database:
                database.execute("PRAGMA journal_mode = DELETE")  # moves the log into the file
            with Path(folder, "copy").open("rb") as recovered:
                shutil.copyfileobj(recovered, target)


def with_journals(database: Item) -> Item:
    """The database as it is, or recovered if a journal beside it holds anything."""
    journals = {}
    for ending in JOURNALS:
        if journal := beside(database, ending):
            with journal.open() as stream:
                if stream.read(1).strip(b"\0"):  # a spent one is empty, or starts with zeros
                    journals[ending] = journal
    return Recovered(database, journals) if journals else database


@contextmanager
def connected(file: Item) -> Iterator[sqlite3.Connection]:
    with _connected(f"{file.local_path().absolute().as_uri()}?mode=ro&immutable=1") as database:
        yield database


def verify(file: Item) -> None:
    """Refuse a damaged database, whose missing or zeroed bytes SQLite would read as rows."""
    import sqlite3

    with connected(file) as database:
        [(page_size,)] = database.execute("PRAGMA page_size")
        if file.local_path().stat().st_size % page_size:
            raise DamagedError("the database is cut short")
        database.execute("PRAGMA ignore_check_constraints = ON")
        try:
            [(verdict,)] = database.execute("PRAGMA quick_check(1)")
        except sqlite3.OperationalError:  # it needs a function or collation that its program adds
            return
    if verdict != "ok":
        raise DamagedError(f"the database fails SQLite's check ({verdict.splitlines()[-1]})")


def _refuse_a_shared_transaction(journal: Path) -> None:
    """Such a journal ends with the path of another, which SQLite would read and then delete."""
    if journal.exists():
        with journal.open("rb") as stream:
            stream.seek(max(0, journal.stat().st_size - len(_JOURNAL_MAGIC)))
            if stream.read() == _JOURNAL_MAGIC:
                raise UnsupportedError(
                    "its journal is of a transaction over several databases. "
                    "Open it once with the program that wrote it"
                )


@contextmanager
def _connected(address: str) -> Iterator[sqlite3.Connection]:
    import sqlite3

    try:
        with closing(sqlite3.connect(address, uri=True, check_same_thread=False)) as database:
            database.execute("PRAGMA trusted_schema = OFF")
            database.text_factory = lambda data: data.decode("utf-8", "backslashreplace")
            yield database
    except sqlite3.Error as error:
        raise _diagnosed(error) from error
    except UnicodeDecodeError as error:  # SQLite's message quotes a broken schema
        raise DamagedError("the schema of the database is corrupt") from error


def _diagnosed(error: sqlite3.Error) -> UnreadableError:
    code = getattr(error, "sqlite_errorname", "")
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
        return DamagedError(f"the database is corrupt or cut short ({error})")
    if code == "SQLITE_TOOBIG":
        return TooLargeError(f"a value exceeds what SQLite can hold ({error})")
    if code.startswith("SQLITE_ERROR"):
        return UnsupportedError(f"the database needs something that SQLite lacks here ({error})")
    return UnreadableError(f"SQLite could not open it ({error})")
