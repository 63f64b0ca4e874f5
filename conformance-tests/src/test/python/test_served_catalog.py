"""Trino and PyIceberg read through the daemon's Iceberg REST catalog, and cannot change anything through it."""

import contextlib
import os
import subprocess
import time
import urllib.request

import pyarrow as pa
import pytest
from pyiceberg.catalog.rest import RestCatalog
from pyiceberg.exceptions import UnauthorizedError

from engines import trino
from engines.engine import EngineError
from harness.files import read_files
from harness.isomer import LAUNCHER
from harness.sources import COLUMNS, ROWS, SCHEMA, create_source

SERVED_CATALOG_PORT = 18478
SERVED_CATALOG_TOKEN = "dummy-token"
DAEMON_URL = f"http://127.0.0.1:{SERVED_CATALOG_PORT}"
STARTUP_TIMEOUT_SECONDS = 120
ROUND_COUNT = int(os.environ.get("SERVED_CATALOG_ROUNDS", "5"))
SOURCE_KINDS = ["delta_with_vectors", "hudi", "iceberg", "parquet"]
UNUSUAL_NAME = "注文 a+b.100%"
ENGINE_NAMES = ["trino", "pyiceberg"]
# These succeed without a commit if they find nothing to rewrite or delete.
MAINTENANCE_STATEMENTS = {"optimize", "optimize_manifests", "drop_extended_stats", "remove_orphan_files"}


def build_trino_catalogs(*arguments, build_catalogs=trino.build_catalogs):
    return build_catalogs(*arguments) | {"served": {
        "connector.name": "iceberg", "iceberg.catalog.type": "rest", "fs.hadoop.enabled": "true",
        "iceberg.rest-catalog.uri": f"{DAEMON_URL}/iceberg", "iceberg.rest-catalog.security": "OAUTH2",
        "iceberg.rest-catalog.oauth2.token": SERVED_CATALOG_TOKEN,
        "iceberg.expire-snapshots.min-retention": "0s", "iceberg.remove-orphan-files.min-retention": "0s"}}


# During collection, since the session's one Trino server reads its catalogs only when it starts.
trino.build_catalogs = build_trino_catalogs


def wait_until_ready(daemon, log_path):
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while True:
        try:
            return urllib.request.urlopen(f"{DAEMON_URL}/readyz", timeout=10).close()
        except OSError as error:
            if daemon.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The daemon did not start:\n{log_path.read_text()}") from error
            time.sleep(0.2)


@pytest.fixture(scope="module")
def lake(get_engine, tmp_path_factory):
    """The served namespace's directory. The daemon polls once a day, so only a load syncs a commit."""
    directory = tmp_path_factory.mktemp("served") / "lake"
    sources = [create_source(kind, directory / kind, get_engine) for kind in SOURCE_KINDS]
    sources += [create_source("delta", directory / name, get_engine) for name in [UNUSUAL_NAME, *ENGINE_NAMES]]
    log_path = directory.with_name("daemon.log")
    with open(log_path, "w") as log:
        daemon = subprocess.Popen(
            [LAUNCHER, "daemon", *(source.location for source in sources), "--to=iceberg,delta", "--interval=24h",
             "--poll-only", "--load-timeout=100s", f"--listen={SERVED_CATALOG_PORT}"],
            env=os.environ | {"ISOMER_TOKEN": SERVED_CATALOG_TOKEN}, stdout=log, stderr=subprocess.STDOUT)
    try:
        wait_until_ready(daemon, log_path)
        yield directory
    finally:
        daemon.terminate()
        daemon.wait()


class TrinoClient:
    def __init__(self, engine):
        self.engine = engine

    def list_tables(self):
        return [name for name, in self.engine.run_query("SHOW TABLES FROM served.lake")]

    def open_table(self, name):
        return {"catalog": "served", "name": name, "table": f'served.lake."{name}"', "mirror": None}

    def execute_statement(self, name, statement):
        self.engine.execute_statement(self.open_table(name) | {"table": f"served.lake.{name}"}, statement)

    def read_rows(self, name):
        return sorted(self.engine.read_rows(self.open_table(name), COLUMNS))


class PyIcebergClient:
    def __init__(self, engine):
        self.engine = engine
        self._catalog = RestCatalog("served", uri=f"{DAEMON_URL}/iceberg", token=SERVED_CATALOG_TOKEN)

    def list_tables(self):
        return [name for _, name in self._catalog.list_tables("lake")]

    def execute_statement(self, name, statement):
        table = self._catalog.load_table(("lake", name))
        try:
            statement(table)
        except Exception as error:
            raise EngineError(repr(error)) from error

    def read_rows(self, name):
        rows = self._catalog.load_table(("lake", name)).scan(selected_fields=tuple(COLUMNS)).to_arrow().to_pylist()
        return sorted(tuple(row[column] for column in COLUMNS) for row in rows)


@pytest.fixture(params=ENGINE_NAMES)
def client(request, lake, get_engine):
    return {"trino": TrinoClient, "pyiceberg": PyIcebergClient}[request.param](get_engine(request.param))


def test_every_watched_table_is_listed_and_read(client):
    assert sorted(client.list_tables()) == sorted([*SOURCE_KINDS, UNUSUAL_NAME, *ENGINE_NAMES])
    for name in [*SOURCE_KINDS, UNUSUAL_NAME]:
        assert client.read_rows(name) == ROWS, name


def test_query_sees_the_preceding_commit(client, lake, get_engine):
    name = client.engine.name
    for order_id in range(100, 100 + ROUND_COUNT):
        row = (order_id, "rack", 1, "asia")
        get_engine("delta-rs").write_rows(lake / name, pa.Table.from_pylist([dict(zip(COLUMNS, row))], SCHEMA),
                                          mode="overwrite")
        assert client.read_rows(name) == [row]


@pytest.mark.parametrize("name", ["delta_with_vectors", "iceberg"])
def test_statements_change_nothing(client, lake, name):
    statements = client.engine.statements["iceberg"]
    assert client.read_rows(name) == ROWS
    expected_files = read_files(lake / name)

    accepted_statements = set()
    for statement_name, statement in (statements.writes | statements.drops | statements.cleanups).items():
        with contextlib.suppress(EngineError):
            client.execute_statement(name, statement)
            accepted_statements.add(statement_name)

    assert accepted_statements <= MAINTENANCE_STATEMENTS
    assert client.read_rows(name) == ROWS
    actual_files = read_files(lake / name)
    assert [path for path, content in expected_files.items() if actual_files.get(path) != content] == []
    # A client can create a file before the catalog refuses its commit, but never among the source's files.
    assert [path for path in actual_files.keys() - expected_files.keys() if path.parts[0] != "_isomer"] == []


def test_wrong_token_is_rejected(lake):
    with pytest.raises(UnauthorizedError, match="token"):
        RestCatalog("served", uri=f"{DAEMON_URL}/iceberg", token="wrong")
