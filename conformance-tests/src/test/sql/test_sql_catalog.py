"""PyIceberg reads registered targets by name, and writes sources that Isomer follows by name."""

import json
import os
import subprocess
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.catalog.sql import SqlCatalog

from harness.isomer import LAUNCHER, run_isomer

DAEMON_TIMEOUT_SECONDS = 120


@pytest.fixture(params=["sqlite", "postgresql"])
def catalog(request, tmp_path, monkeypatch, create_postgresql_database):
    """A PyIceberg catalog with the namespace `lake`, whose property `jdbc_url` is for Isomer."""
    if request.param == "sqlite":
        uri, jdbc_url = f"sqlite:///{tmp_path}/catalog.db", f"jdbc:sqlite:{tmp_path}/catalog.db"
    else:
        database = create_postgresql_database()
        uri, jdbc_url = f"postgresql+psycopg2:///{database.name}", database.jdbc_url
        monkeypatch.setenv("ISOMER_SQL_PASSWORD", os.environ["PGPASSWORD"])
    with SqlCatalog("local", uri=uri, warehouse=tmp_path.as_uri(), jdbc_url=jdbc_url) as catalog:
        catalog.create_namespace("lake")
        yield catalog


def run_with_catalog(catalog, *arguments):
    return run_isomer(*arguments, "--sql-uri", catalog.properties["jdbc_url"])


def build_rows(*ids):
    return pa.table({"id": pa.array(ids, pa.int64())})


def read_ids(catalog, name):
    return sorted(catalog.load_table(name).scan().to_arrow()["id"].to_pylist())


def test_reads_registered_target_after_each_commit(catalog, tmp_path):
    source = tmp_path / "orders"
    source.mkdir()
    for index in range(3):
        pq.write_table(build_rows(index), source / f"{index}.parquet")
        run_with_catalog(catalog, "sync", source, "--to", "iceberg", "--sql-namespace", "lake")
        assert read_ids(catalog, "lake.orders_iceberg") == list(range(index + 1))

    run_with_catalog(catalog, "migrate", source, "--to", "iceberg", "--sql-namespace", "lake", "--cutover",
                     "--writers-stopped")
    catalog.load_table("lake.orders_iceberg").append(build_rows(3))
    assert read_ids(catalog, "lake.orders_iceberg") == [0, 1, 2, 3]


def read_delta_ids(location):
    """Replays the JSON commits of a Delta table without deletion vectors; empty if there is none yet."""
    paths = set()
    for commit in sorted((location / "_delta_log").glob("0*.json")):
        for action in map(json.loads, commit.read_text().splitlines()):
            if "add" in action:
                paths.add(action["add"]["path"])
            elif "remove" in action:
                paths.remove(action["remove"]["path"])
    return sorted(value for path in paths for value in pq.read_table(location / path)["id"].to_pylist())


def wait_until_synced(location, expected_ids):
    deadline = time.monotonic() + DAEMON_TIMEOUT_SECONDS
    while read_delta_ids(location) != expected_ids and time.monotonic() < deadline:
        time.sleep(0.1)
    assert read_delta_ids(location) == expected_ids


def test_daemon_discovers_and_follows_sources(catalog, tmp_path):
    events = catalog.create_table("lake.events", build_rows().schema)
    events.append(build_rows(1, 2))
    daemon = subprocess.Popen([LAUNCHER, "daemon", "sql:lake.*", "--to", "delta", "--listen", "off",
                               "--interval", "200ms", "--discover-interval", "1s",
                               "--sql-uri", catalog.properties["jdbc_url"]])
    try:
        wait_until_synced(tmp_path / "lake/events", [1, 2])
        events.append(build_rows(3))
        events.delete("id = 1")
        wait_until_synced(tmp_path / "lake/events", [2, 3])
        catalog.create_table("lake.later", build_rows().schema).append(build_rows(7))
        wait_until_synced(tmp_path / "lake/later", [7])
    finally:
        daemon.terminate()
        daemon.wait()
    run_with_catalog(catalog, "verify", "sql:lake.*", "--rows")

    run_with_catalog(catalog, "migrate", "sql:lake.events", "--to", "delta", "--cutover", "--writers-stopped")
    assert catalog.load_table("lake.events").properties["gc.enabled"] == "false"
    assert read_ids(catalog, "lake.events") == [2, 3]
    assert "sql:NAMESPACE.TABLE" in run_isomer("inspect", tmp_path / "lake/later", "--json", expected_status=1)
