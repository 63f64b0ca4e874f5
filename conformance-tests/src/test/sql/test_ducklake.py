"""PyIceberg reads the targets of DuckLakes in each kind of catalog, built from the specification with DuckDB."""

import contextlib
import json
import os
import sqlite3
import subprocess
import time
from pathlib import Path

import duckdb
import psycopg2
import pytest
from pyiceberg.table import StaticTable

from harness.isomer import LAUNCHER, run_isomer

SCHEMA_FILE = Path(__file__).parents[4] / "testing/src/main/resources/ducklake-schema.sql"
DAEMON_TIMEOUT_SECONDS = 120

# Name, DuckLake's type, DuckDB's type, and the value of a row in terms of its id.
COLUMNS = [
    ("id", "int64", "BIGINT", "id"),
    ("region", "varchar", "VARCHAR", "['eu', 'it''s é'][id % 2 + 1]"),
    ("flag", "boolean", "BOOLEAN", "id % 2 = 0"),
    ("tiny", "uint8", "UTINYINT", "200 + id"),
    ("huge", "uint64", "UBIGINT", "18446744073709551000 + id"),
    ("ratio", "float64", "DOUBLE", "CASE WHEN id = 11 THEN '-inf'::DOUBLE ELSE id / 7 END"),
    ("amount", "decimal(10,2)", "DECIMAL(10,2)", "id * -1.25"),
    ("day", "date", "DATE", "DATE '1600-02-28' + id::INT"),
    ("clock", "time", "TIME", "TIME '23:59:00.000001' + INTERVAL (id) SECOND"),
    ("created", "timestamptz", "TIMESTAMPTZ", "'1800-01-01 00:00:' || (id + 10) || '.5+00'"),
    ("seen", "timestamp_ms", "TIMESTAMP_MS", "TIMESTAMP '2024-03-10 02:30:00.123'"),
    ("bytes", "blob", "BLOB", r"'\x00\x5Ca\xFF'::BLOB"),
    ("tags", "list", "VARCHAR[]", r"['a, b', NULL, 'NULL', '', ' x', 'it''s', 'a\b', '\', '\''', '[', 'q\"', 'k=v']"),
    ("point", "struct", "STRUCT(x INTEGER, time TIMESTAMP)", "{'x': id, 'time': TIMESTAMP '2024-01-01 10:00:00'}"),
    ("scores", "map", "MAP(VARCHAR, INTEGER)", "MAP {'a=b': id, 'c': NULL}"),
]
# Id, parent's id, name and type.
NESTED_COLUMNS = [(21, 13, "element", "varchar"), (22, 14, "x", "int32"), (23, 14, "time", "timestamp"),
                  (24, 15, "key", "varchar"), (25, 15, "value", "int32")]


def select_rows(ids):
    values = ", ".join(f"CAST({value} AS {sql_type}) AS {name}" for name, _, sql_type, value in COLUMNS)
    return f"SELECT {values} FROM (SELECT unnest({list(ids)}) AS id)"


def format_field_ids():
    def format_field(field_id):
        children = [f"'{name}': {child_id}" for child_id, parent_id, name, _ in NESTED_COLUMNS if parent_id == field_id]
        return f"{{__duckdb_field_id: {field_id}, {', '.join(children)}}}" if children else field_id

    return "{" + ", ".join(f"'{column[0]}': {format_field(index)}" for index, column in enumerate(COLUMNS, 1)) + "}"


class DuckLake:
    """The table main.orders, with the id 1, partitioned by region."""

    def __init__(self, kind, directory, create_postgresql_database):
        self.kind = kind
        self.table_directory = directory / "data/main/orders"
        self.table_directory.mkdir(parents=True)
        self.target = directory / "data.isomer/main/orders/_isomer/iceberg"
        self.engine = duckdb.connect(config={"autoinstall_known_extensions": False})
        self.engine.execute("SET TimeZone = 'UTC'")
        self.snapshot_id = self.file_count = 0
        self.address = directory / "lake.db"
        if kind == "postgresql":
            self.database = create_postgresql_database()
            self.address = self.database.jdbc_url
        self.execute(SCHEMA_FILE.read_text().replace("'data/'", f"'{directory}/data/'"))
        columns = [(index, "NULL", *column[:2]) for index, column in enumerate(COLUMNS, 1)] + NESTED_COLUMNS
        inlined_columns = ", ".join(f"{column[0]} {self.get_inlined_type(column)}" for column in COLUMNS)
        self.commit(
            'created_table:"main"."orders"',
            "INSERT INTO ducklake_table VALUES (1, '00000000-0000-0000-0000-000000000001', 1, NULL, 0, 'orders', 'orders/', true)",
            *(f"INSERT INTO ducklake_column VALUES ({field_id}, 1, NULL, 1, {field_id}, '{name}', '{type_name}', NULL, true, {parent_id})"
              for field_id, parent_id, name, type_name in columns),
            "INSERT INTO ducklake_partition_info VALUES (2, 1, 1, NULL)",
            "INSERT INTO ducklake_partition_column VALUES (2, 1, 0, 2, 'identity')",
            "INSERT INTO ducklake_inlined_data_tables VALUES (1, 'ducklake_inlined_data_1_1', 1)",
            f"CREATE TABLE ducklake_inlined_data_1_1 (row_id BIGINT, begin_snapshot BIGINT, end_snapshot BIGINT, {inlined_columns})")

    def get_inlined_type(self, column):
        """SQLite and PostgreSQL hold the types that they lack as text."""
        _, type_name, sql_type, _ = column
        if self.kind == "duckdb":
            return sql_type
        elif self.kind == "sqlite":
            return {"int64": "BIGINT", "uint8": "BIGINT", "boolean": "BIGINT", "blob": "BLOB"}.get(type_name, "VARCHAR")
        return {"varchar": "BYTEA", "blob": "BYTEA", "uint8": "INTEGER", "float64": "DOUBLE PRECISION"}.get(
            type_name, sql_type if type_name in ("int64", "boolean", "decimal(10,2)", "time") else "VARCHAR")

    def execute(self, script):
        if self.kind == "duckdb":
            with duckdb.connect(self.address) as connection:
                connection.execute(script)
        elif self.kind == "sqlite":
            with contextlib.closing(sqlite3.connect(self.address)) as connection:
                connection.executescript(f"BEGIN; {script}; COMMIT")
        else:
            with contextlib.closing(psycopg2.connect(dbname=self.database.name)) as connection, connection:
                connection.cursor().execute(script)

    def commit(self, changes, *statements):
        """`$S` in a statement stands for the new snapshot."""
        self.snapshot_id += 1
        self.execute(";".join([
            *statements,
            f"INSERT INTO ducklake_snapshot VALUES ($S, '{time.strftime('%F %T+00', time.gmtime())}', 1, 3, {self.file_count})",
            f"INSERT INTO ducklake_snapshot_changes VALUES ($S, '{changes}')"]).replace("$S", str(self.snapshot_id)))

    def append_file(self, *even_ids):
        path = self.table_directory / f"{self.file_count}.parquet"
        self.engine.execute(f"COPY ({select_rows(even_ids)}) TO '{path}' (FIELD_IDS {format_field_ids()})")
        self.file_count += 1
        self.commit(
            "inserted_into_table:1",
            f"INSERT INTO ducklake_data_file VALUES ({path.stem}, 1, $S, NULL, '{path.name}', true, 'parquet', "
            f"{len(even_ids)}, {path.stat().st_size}, 2, NULL, NULL, NULL)",
            f"INSERT INTO ducklake_file_partition_value VALUES ({path.stem}, 1, 0, 'eu')")

    def delete_position(self, file_id, position):
        path = self.table_directory / f"{self.file_count}-delete.parquet"
        self.engine.execute(f"COPY (SELECT 'any' AS file_path, {position}::BIGINT AS pos) TO '{path}'")
        self.file_count += 1
        self.commit("deleted_from_table:1", f"INSERT INTO ducklake_delete_file VALUES ({self.file_count - 1}, 1, $S, NULL, "
                                            f"{file_id}, '{path.name}', true, 'parquet', NULL, NULL)")

    def inline_rows(self, *ids):
        statements = []
        for row_id in ids:
            if self.kind == "duckdb":
                values = f"* FROM ({select_rows([row_id])})"
            else:
                texts = self.engine.execute(f"SELECT COLUMNS(*)::VARCHAR FROM ({select_rows([row_id])})").fetchone()
                values = ", ".join(map(self.format_literal, COLUMNS, texts))
            statements.append(f"INSERT INTO ducklake_inlined_data_1_1 SELECT {row_id}, $S, NULL, {values}")
        self.commit("inlined_insert:1", *statements)

    def format_literal(self, column, text):
        inlined_type = self.get_inlined_type(column)
        if inlined_type in ("BYTEA", "BLOB"):
            content = self.engine.execute("SELECT ?::BLOB", [text]).fetchone()[0] if column[1] == "blob" else text.encode()
            return f"X'{content.hex()}'" if self.kind == "sqlite" else rf"'\x{content.hex()}'"
        return text if column[1] == "boolean" else "'" + text.replace("'", "''") + "'"

    def assert_target_has(self, *ids):
        target_rows = StaticTable.from_metadata(str(self.target)).scan().to_arrow()
        self.engine.register("target_rows", target_rows)
        query = "SELECT COLUMNS(*)::VARCHAR FROM ({}) ORDER BY id::BIGINT"
        assert (self.engine.execute(query.format("FROM target_rows")).fetchall()
                == self.engine.execute(query.format(select_rows(ids))).fetchall())


@pytest.mark.parametrize("kind", ["duckdb", "sqlite", "postgresql"])
def test_follows_files_deletes_and_inlined_rows(kind, tmp_path, monkeypatch, create_postgresql_database):
    monkeypatch.setenv("ISOMER_DUCKLAKE_PASSWORD", os.environ["PGPASSWORD"])
    monkeypatch.setenv("TZ", "America/New_York")
    ducklake = DuckLake(kind, tmp_path, create_postgresql_database)
    ducklake.append_file(0, 2, 4, 6)
    ducklake.inline_rows(10, 11)
    run_isomer("sync", f"ducklake:{ducklake.address}#main.*", "--to", "iceberg")
    ducklake.assert_target_has(0, 2, 4, 6, 10, 11)

    ducklake.delete_position(0, 1)
    ducklake.commit("inlined_delete:1",
                "CREATE TABLE ducklake_inlined_delete_1 (file_id BIGINT, row_id BIGINT, begin_snapshot BIGINT)",
                "INSERT INTO ducklake_inlined_delete_1 VALUES (0, 0, $S), (0, 3, $S)",
                "UPDATE ducklake_inlined_data_1_1 SET end_snapshot = $S WHERE row_id = 10")
    ducklake.inline_rows(13)
    [table] = json.loads(run_isomer("sync", f"ducklake:{ducklake.address}#main.orders", "--json"))["tables"]
    assert table["targets"][0]["mode"] == "incremental"
    ducklake.assert_target_has(4, 11, 13)


def retry_until_passing(action):
    deadline = time.monotonic() + DAEMON_TIMEOUT_SECONDS
    while True:
        try:
            return action()
        except (AssertionError, OSError, duckdb.IOException):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def test_daemon_waits_for_writer_of_duckdb_file_and_releases_it(tmp_path):
    ducklake = DuckLake("duckdb", tmp_path, None)
    ducklake.append_file(0)
    with duckdb.connect(ducklake.address):
        assert '"unavailable"' in run_isomer("inspect", f"ducklake:{ducklake.address}#main.orders", "--json", expected_status=1)

    daemon = subprocess.Popen([LAUNCHER, "daemon", f"ducklake:{ducklake.address}#main.*", "--to", "iceberg",
                               "--listen", "off", "--interval", "500ms"])
    try:
        retry_until_passing(lambda: ducklake.assert_target_has(0))
        # This connection holds the lock, and the commit's connection shares it.
        with retry_until_passing(lambda: duckdb.connect(ducklake.address)):
            ducklake.inline_rows(11)
        retry_until_passing(lambda: ducklake.assert_target_has(0, 11))
    finally:
        daemon.terminate()
        daemon.wait()
