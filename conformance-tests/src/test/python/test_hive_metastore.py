"""Trino writes sources and reads targets by name through the metastores that .ci/hive-tests starts."""

import os
import subprocess
import time

import pyarrow as pa
import pytest

from engines.engine import EngineError
from engines.trino import Trino, write_properties
from harness.files import list_changed_files, read_files
from harness.isomer import LAUNCHER, run_isomer

PORTS = [9023, 9031, 9040]
DAEMON_TIMEOUT_SECONDS = 120

pytestmark = pytest.mark.skipif("ISOMER_TEST_HIVE_DIRECTORY" not in os.environ, reason="needs .ci/hive-tests")


def format_uri(port):
    return f"thrift://127.0.0.1:{port}"


@pytest.fixture(scope="module")
def trino(tmp_path_factory):
    directory = tmp_path_factory.mktemp("trino")
    for port in PORTS:
        for connector in ("iceberg", "delta_lake"):
            write_properties(directory / f"catalog/{connector}_{port}.properties", {
                "connector.name": connector, "hive.metastore.uri": format_uri(port), "fs.hadoop.enabled": "true"})
    engine = Trino(directory, os.environ["AWS_ENDPOINT_URL"])
    yield engine
    engine.close()


def create_source_table(trino, port, schema, directory):
    """Returns the qualified name of an Iceberg table with three rows."""
    source = f"iceberg_{port}.{schema}.items"
    trino.run_query(f"CREATE SCHEMA iceberg_{port}.{schema}")
    trino.run_query(f"CREATE TABLE {source} WITH (location = '{directory.as_uri()}', partitioning = ARRAY['kind'])"
                    " AS SELECT * FROM (VALUES (1, 'a'), (2, 'b c'), (3, NULL)) rows (id, kind)")
    return source


def read_rows(trino, table):
    return trino.run_query(f"SELECT * FROM {table} ORDER BY id")


@pytest.mark.parametrize("port", PORTS)
def test_targets_follow_source_until_cutover(trino, tmp_path, port):
    source = create_source_table(trino, port, "trino", tmp_path)
    connection = ("--hive-uri", format_uri(port))
    for statement in (f"INSERT INTO {source} VALUES (4, 'a')", f"DELETE FROM {source} WHERE kind = 'b c'"):
        trino.run_query(statement)
        run_isomer("sync", "hive:trino.*", "--to", "delta", "--hive-database", "trino", *connection)
        assert read_rows(trino, f"delta_lake_{port}.trino.items_delta") == read_rows(trino, source)

    expected_rows, files = read_rows(trino, source), read_files(tmp_path)
    trino.run_query(f"DROP TABLE delta_lake_{port}.trino.items_delta")
    assert list_changed_files(tmp_path, files) == []

    run_isomer("migrate", "hive:trino.items", "--to", "delta", "--cutover", "--writers-stopped",
               "--hive-database", "trino", *connection)
    assert read_rows(trino, f"delta_lake_{port}.trino.items") == expected_rows
    run_isomer("migrate", "hive:trino.items", "--to", "delta", "--undo-cutover", *connection)
    assert read_rows(trino, source) == expected_rows


@pytest.mark.parametrize("port", PORTS)
def test_iceberg_target_is_read_after_each_commit(trino, get_engine, tmp_path, port):
    trino.run_query(f"CREATE SCHEMA iceberg_{port}.registered")
    for row_count in (1, 2):
        get_engine("delta-rs").write_rows(tmp_path / "orders", pa.table({"id": [row_count]}), mode="append")
        run_isomer("sync", tmp_path / "orders", "--to", "iceberg", "--hive-database", "registered",
                   "--hive-uri", format_uri(port))
        assert read_rows(trino, f"iceberg_{port}.registered.orders_iceberg") == [(1,), (2,)][:row_count]


def wait_until_rows_match(trino, target, source):
    deadline = time.monotonic() + DAEMON_TIMEOUT_SECONDS
    while True:
        try:
            assert read_rows(trino, target) == read_rows(trino, source)
            return
        except (AssertionError, EngineError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.5)


def test_daemon_discovers_and_follows_table(trino, tmp_path):
    port = PORTS[-1]
    source = create_source_table(trino, port, "watched", tmp_path)
    daemon = subprocess.Popen([LAUNCHER, "daemon", "hive:watched.*", "--to", "delta", "--hive-database", "watched",
                               "--hive-uri", format_uri(port), "--interval", "200ms", "--listen", "off"])
    try:
        wait_until_rows_match(trino, f"delta_lake_{port}.watched.items_delta", source)
        trino.run_query(f"INSERT INTO {source} VALUES (4, 'd')")
        wait_until_rows_match(trino, f"delta_lake_{port}.watched.items_delta", source)
    finally:
        daemon.terminate()
        daemon.wait()
