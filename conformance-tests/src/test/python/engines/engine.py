"""The interfaces through which tests drive an engine."""

import abc
import contextlib
import dataclasses
import os
from pathlib import Path


class EngineError(Exception):
    """The engine rejected a request, or failed while running it."""


@contextlib.contextmanager
def translate_errors():
    """Raises the failure of an in-process engine as `EngineError`."""
    try:
        yield
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A Rust panic is not an Exception.
        raise EngineError(repr(error)) from error


def get_tool_directory(name):
    """Returns the directory in which .ci/engine-tests installed `name`."""
    return Path(os.environ["ISOMER_TOOLS"], name)


@dataclasses.dataclass(frozen=True)
class Table:
    format: str
    location: str  # The table's directory, or an Iceberg metadata file.

    def get_directory(self):
        return self.location.rpartition("/metadata/")[0] if self.location.endswith(".json") else self.location


@dataclasses.dataclass(frozen=True)
class Statements:
    """An engine's statements for one format, by name. Only that engine interprets the values."""

    # In an order in which all succeed on one native table with the columns of `harness.sources.SCHEMA`.
    writes: dict
    # Delete unreferenced or expired files, and change no row.
    cleanups: dict
    drops: dict


class Engine(abc.ABC):
    """Runs writing, maintenance and dropping statements on an existing table."""

    name: str
    statements: dict[str, Statements]  # By format.

    @abc.abstractmethod
    def open_table(self, table: Table):
        """Registers `table` under a new name, and returns a handle for the other methods."""

    @abc.abstractmethod
    def execute_statement(self, handle, statement) -> None:
        """Runs a value of `statements`, or raises `EngineError`."""

    @abc.abstractmethod
    def read_rows(self, handle, columns: list[str]) -> list[tuple]:
        """Returns `columns` of every row in any order, or raises `EngineError`."""

    @abc.abstractmethod
    def close(self) -> None:
        """Stops the processes that the engine started."""


class Reader(abc.ABC):
    """Answers the queries of `harness.queries`. Both methods raise `EngineError` if the engine fails."""

    supports_aggregates = True

    def load_table(self, table: Table):
        """Returns a handle for `execute_query` on the current version of `table`."""
        return table

    @abc.abstractmethod
    def execute_query(self, handle, query) -> list:
        """Returns the rows in any order, each a sequence with the values of `query.list_result_fields()`."""


class Writer(abc.ABC):
    """Creates a native table, and applies the steps of `harness.steps` to it."""

    @abc.abstractmethod
    def create_table(self, table_format: str, directory: Path, definition):
        """Returns a handle for `apply_step`."""

    @abc.abstractmethod
    def apply_step(self, handle, step, schema) -> None:
        """`schema` is the table's schema after `step`."""
