"""A Trino server with Iceberg and Delta Lake catalogs, on a file metastore and on moto's Glue."""

import base64
import datetime
import decimal
import itertools
import json
import os
import subprocess
import time
import urllib.request
from pathlib import Path

import boto3
import pyarrow as pa

from engines.engine import Engine, EngineError, Reader, Statements, Writer
from engines.sql import SqlDialect
from harness.s3_mirror import S3Mirror
from harness.steps import AddColumn, Append, Compact, Delete, DropColumn, RenameColumn, WidenColumn

PORT = 18080
URL = f"http://127.0.0.1:{PORT}"
JDBC_URL = f"jdbc:trino://127.0.0.1:{PORT}"
STARTUP_TIMEOUT_SECONDS = 300

# `{table}` is the qualified name, and `{name}` the name within the schema `lake`.
ROW_WRITES = {
    "insert": "INSERT INTO {table} (order_id, item, quantity, region)"
              " VALUES (20, 'rack', 1, 'asia'), (21, 'stand', 2, 'africa')",
    "update": "UPDATE {table} SET quantity = 99 WHERE order_id IN (4, 20)",
    "delete_rows": "DELETE FROM {table} WHERE order_id = 10",
    "merge": "MERGE INTO {table} t USING (VALUES 1, 22) s(id) ON t.order_id = s.id"
             " WHEN MATCHED THEN UPDATE SET item = 'merged'"
             " WHEN NOT MATCHED THEN INSERT (order_id, region) VALUES (s.id, 'europe')",
    "delete_partition": "DELETE FROM {table} WHERE region = 'asia'",
    "optimize": "ALTER TABLE {table} EXECUTE optimize",
    "analyze": "ANALYZE {table}",
    "add_column": "ALTER TABLE {table} ADD COLUMN note varchar",
    "comment_on_table": "COMMENT ON TABLE {table} IS 'changed'",
    "comment_on_column": "COMMENT ON COLUMN {table}.item IS 'changed'",
    "rename_table": "ALTER TABLE {table} RENAME TO {table}_renamed; ALTER TABLE {table}_renamed RENAME TO {table}",
}
TABLE_WRITES = {
    "delete_all": "DELETE FROM {table}",
    "truncate": "TRUNCATE TABLE {table}",
    "replace_table": "CREATE OR REPLACE TABLE {table} (order_id bigint, item varchar, quantity int, region varchar)",
    "replace_table_as_select": "CREATE OR REPLACE TABLE {table} AS SELECT BIGINT '30' order_id,"
                               " VARCHAR 'clamp' item, 1 quantity, VARCHAR 'asia' region",
}
DROPS = {
    "drop_table": "DROP TABLE {table}",
    "drop_schema": "CREATE SCHEMA {catalog}.{name}; ALTER TABLE {table} RENAME TO {catalog}.{name}.moved;"
                   " DROP SCHEMA {catalog}.{name} CASCADE",
    "unregister_table": "CALL {catalog}.system.unregister_table('lake', '{name}')",
}
ICEBERG_STATEMENTS = Statements(
    writes={
        **ROW_WRITES,
        "optimize_manifests": "ALTER TABLE {table} EXECUTE optimize_manifests",
        "drop_extended_stats": "ALTER TABLE {table} EXECUTE drop_extended_stats",
        "set_column_type": "ALTER TABLE {table} ALTER COLUMN quantity SET DATA TYPE bigint",
        "rename_column": "ALTER TABLE {table} RENAME COLUMN item TO label;"
                         " ALTER TABLE {table} RENAME COLUMN label TO item",
        "drop_column": "ALTER TABLE {table} ADD COLUMN unused int; ALTER TABLE {table} DROP COLUMN unused",
        "set_partitioning": "ALTER TABLE {table} SET PROPERTIES partitioning = ARRAY['bucket(order_id, 2)']",
        "set_sort_order": "ALTER TABLE {table} SET PROPERTIES sorted_by = ARRAY['order_id']",
        "rollback": "DELETE FROM {table} WHERE region = 'europe';"
                    " ALTER TABLE {table} EXECUTE rollback_to_snapshot({parent_snapshot_id})",
        **TABLE_WRITES,
    },
    cleanups={
        "expire_snapshots": "ALTER TABLE {table} EXECUTE expire_snapshots(retention_threshold => '0s')",
        "remove_orphan_files": "ALTER TABLE {table} EXECUTE remove_orphan_files(retention_threshold => '0s')",
    },
    drops=DROPS,
)
DELTA_STATEMENTS = Statements(
    writes={
        **ROW_WRITES,
        "drop_extended_stats": "CALL delta.system.drop_extended_stats('lake', '{name}')",
        "set_properties": "ALTER TABLE {table} SET PROPERTIES change_data_feed_enabled = true;"
                          " ALTER TABLE {table} SET PROPERTIES change_data_feed_enabled = false",
        **TABLE_WRITES,
    },
    cleanups={"vacuum": "CALL delta.system.vacuum('lake', '{name}', '0s')"},
    drops=DROPS,
)


def build_credentials(prefix):
    return {f"{prefix}.region": os.environ["AWS_REGION"], f"{prefix}.aws-access-key": os.environ["AWS_ACCESS_KEY_ID"],
            f"{prefix}.aws-secret-key": os.environ["AWS_SECRET_ACCESS_KEY"]}


def build_catalogs(directory, moto_url):
    iceberg = {"connector.name": "iceberg", "iceberg.register-table-procedure.enabled": "true",
               "iceberg.expire-snapshots.min-retention": "0s", "iceberg.remove-orphan-files.min-retention": "0s"}
    delta = {"connector.name": "delta_lake", "delta.register-table-procedure.enabled": "true",
             "delta.vacuum.min-retention": "0s", "delta.enable-non-concurrent-writes": "true"}
    s3 = build_credentials("s3") | {"fs.native-s3.enabled": "true", "s3.path-style-access": "true",
                                    "s3.endpoint": moto_url}
    glue = build_credentials("hive.metastore.glue") | {"hive.metastore.glue.endpoint-url": moto_url}
    return {
        # Without a cache, because tests restore a directory between statements.
        "iceberg": iceberg | {"iceberg.catalog.type": "TESTING_FILE_METASTORE", "fs.hadoop.enabled": "true",
                              "hive.metastore.catalog.dir": (directory / "iceberg").as_uri(),
                              "iceberg.metadata-cache.enabled": "false"},
        "delta": delta | s3 | {"hive.metastore": "file", "fs.hadoop.enabled": "true",
                               "hive.metastore.catalog.dir": (directory / "delta").as_uri()},
        "glue_iceberg": iceberg | s3 | glue | {"iceberg.catalog.type": "glue"},
        "glue_delta": delta | s3 | glue | {"hive.metastore": "glue"},
    }


def write_properties(path, properties):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))


def start_server(directory, moto_url):
    interfaces = json.loads(subprocess.check_output(["ip", "-json", "link", "show", "up"]))
    if [interface["ifname"] for interface in interfaces if interface] != ["lo"]:
        raise RuntimeError("Trino listens on every interface, so it needs a network namespace: run .ci/engine-tests")
    home = Path(os.environ["TRINO_HOME"])
    (directory / "plugin").mkdir()
    for plugin in ("iceberg", "delta-lake"):
        (directory / "plugin" / plugin).symlink_to(home / "plugin" / plugin)
    write_properties(directory / "config.properties", {
        "coordinator": "true", "node.environment": "test", "node.internal-address": "127.0.0.1",
        "http-server.http.port": PORT, "http-server.log.enabled": "false", "discovery.uri": URL,
        "plugin.dir": directory / "plugin", "catalog.config-dir": directory / "catalog"})
    for name, properties in build_catalogs(directory, moto_url).items():
        write_properties(directory / "catalog" / f"{name}.properties", properties)
    with open(directory / "server.log", "w") as log:
        return subprocess.Popen(
            [os.environ["TRINO_JAVA"], "-Xmx3g", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1",
             "-XX:ReservedCodeCacheSize=512m", "-Duser.timezone=UTC", "-Djdk.attach.allowAttachSelf=true",
             f"-Dconfig={directory}/config.properties", "-cp", f"{home}/lib/*", "io.trino.server.TrinoServer"],
            cwd=directory, stdout=log, stderr=subprocess.STDOUT)


class TrinoDialect(SqlDialect):
    type_names = SqlDialect.type_names | {"binary": "VARBINARY", "timestamp[us]": "TIMESTAMP(6)",
                                          "timestamp[us, tz=UTC]": "TIMESTAMP(6) WITH TIME ZONE"}

    def format_type(self, data_type):
        if pa.types.is_struct(data_type):
            return f"ROW({self.format_columns(data_type)})"
        if pa.types.is_map(data_type):
            return f"MAP({self.format_type(data_type.key_type)}, {self.format_type(data_type.item_type)})"
        if pa.types.is_list(data_type):
            return f"ARRAY({self.format_type(data_type.value_type)})"
        return super().format_type(data_type)

    def format_row(self, row, fields):
        return f"ROW({', '.join(self.format_literal(row[field.name], field.type) for field in fields)})"

    def format_array(self, items, item_type):
        return f"ARRAY[{', '.join(self.format_literal(item, item_type) for item in items)}]"

    def format_literal(self, value, data_type):
        if value is None or not pa.types.is_nested(data_type):
            return super().format_literal(value, data_type)
        if pa.types.is_struct(data_type):
            text = self.format_row(value, data_type)
        elif pa.types.is_map(data_type):
            text = (f"MAP({self.format_array([key for key, _ in value], data_type.key_type)},"
                    f" {self.format_array([item for _, item in value], data_type.item_type)})")
        else:
            text = self.format_array(value, data_type.value_type)
        return f"CAST({text} AS {self.format_type(data_type)})"


DIALECT = TrinoDialect()


def decode_value(value, data_type):
    """Converts a value of Trino's JSON protocol to Python."""
    if value is None:
        return None
    if pa.types.is_struct(data_type):
        return [decode_value(item, field.type) for item, field in zip(value, data_type, strict=True)]
    if pa.types.is_map(data_type):
        return {key: decode_value(item, data_type.item_type) for key, item in value.items()}
    if pa.types.is_list(data_type):
        return [decode_value(item, data_type.value_type) for item in value]
    if pa.types.is_timestamp(data_type):
        return datetime.datetime.fromisoformat(value.removesuffix(" UTC"))
    for matches_type, decode in [(pa.types.is_binary, base64.b64decode), (pa.types.is_decimal, decimal.Decimal),
                                 (pa.types.is_date, datetime.date.fromisoformat), (pa.types.is_floating, float)]:
        if matches_type(data_type):
            return decode(value)
    return value


class Trino(Engine, Reader, Writer):
    name = "trino"
    statements = {"iceberg": ICEBERG_STATEMENTS, "delta": DELTA_STATEMENTS}

    def __init__(self, directory, moto_url):
        self._table_numbers = itertools.count()
        self._mirror_bucket = boto3.resource("s3", endpoint_url=moto_url).create_bucket(Bucket="trino-mirrors")
        self._server = start_server(directory, moto_url)
        try:
            self._wait_until_ready(directory / "server.log")
        except BaseException:
            self.close()
            raise

    def _wait_until_ready(self, log_path):
        deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
        while True:
            try:
                for catalog in self.statements:
                    self.run_query(f"CREATE SCHEMA IF NOT EXISTS {catalog}.lake")
                # A catalog answers metadata requests before it has a node to run tasks on.
                self.run_query("CREATE OR REPLACE TABLE iceberg.lake.readiness AS SELECT 1 AS id")
                return
            except (OSError, EngineError) as error:
                if self._server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"Trino did not start:\n{log_path.read_text()[-4000:]}") from error
                time.sleep(1)

    def run_query(self, sql):
        headers = {"X-Trino-User": "test", "X-Trino-Time-Zone": "UTC",
                   "X-Trino-Client-Capabilities": "PARAMETRIC_DATETIME"}
        request, rows = urllib.request.Request(f"{URL}/v1/statement", sql.encode(), headers), []
        while True:
            with urllib.request.urlopen(request, timeout=120) as response:
                page = json.load(response)
            if "error" in page:
                cause = page["error"].get("failureInfo", {}).get("cause", {}).get("message", "")
                raise EngineError(f"{sql}: {page['error']['message']} {cause}")
            rows += map(tuple, page.get("data", []))
            if "nextUri" not in page:
                return rows
            request = urllib.request.Request(page["nextUri"], headers=headers)

    def _create_handle(self, catalog, mirror):
        name = f"table_{next(self._table_numbers)}"
        return {"catalog": catalog, "name": name, "table": f"{catalog}.lake.{name}", "mirror": mirror}

    def _create_mirror(self, table_format, directory):
        # Trino writes a Delta log only on an object store, and would refuse every write on a disk.
        return S3Mirror(self._mirror_bucket, Path(directory)) if table_format == "delta" else None

    def _register_table(self, table, mirror):
        handle = self._create_handle(table.format, mirror)
        if table.format == "delta":
            arguments = f"'{mirror.url}'" if mirror else f"'file://{table.location}'"
        elif table.location.endswith(".metadata.json"):
            arguments = f"'{table.get_directory()}', '{Path(table.location).name}'"
        else:
            arguments = f"'{table.location}'"
        self.run_query(f"CALL {table.format}.system.register_table('lake', '{handle['name']}', {arguments})")
        return handle

    def open_table(self, table):
        return self._register_table(table, self._create_mirror(table.format, table.location))

    def load_table(self, table):
        return self._register_table(table, mirror=None)

    def execute_query(self, handle, query):
        return [[decode_value(value, field.type) for value, field in zip(row, query.list_result_fields(), strict=True)]
                for row in self.run_query(DIALECT.format_query(query, handle["table"]))]

    def create_table(self, table_format, directory, definition):
        handle = self._create_handle(table_format, self._create_mirror(table_format, directory))
        columns = DIALECT.format_columns(definition.schema)
        partition_columns = DIALECT.format_array(definition.partition_columns, pa.string())
        if table_format == "delta":
            columns = columns.replace("TIMESTAMP(6) WITH", "TIMESTAMP(3) WITH")
            properties = (f"location = '{handle['mirror'].url}', partitioned_by = {partition_columns},"
                          f" deletion_vectors_enabled = {definition.merge_on_read},"
                          f" column_mapping_mode = '{definition.delta_column_mapping}'")
        else:
            properties = f"location = '{directory}', partitioning = {partition_columns}"
        self.execute_statement(handle, f"CREATE TABLE {{table}} ({columns}) WITH ({properties})")
        return handle

    def apply_step(self, handle, step, schema):
        match step:
            case Append():
                rows = [DIALECT.format_row(row, schema) for row in step.build_arrow_table(schema).to_pylist()]
                sql = f"INSERT INTO {{table}} VALUES {', '.join(rows)}"
            case Delete():
                sql = f"DELETE FROM {{table}} WHERE {step.format_predicate()}"
            case AddColumn(name, data_type):
                sql = f"ALTER TABLE {{table}} ADD COLUMN {name} {DIALECT.format_type(data_type)}"
            case DropColumn(name):
                sql = f"ALTER TABLE {{table}} DROP COLUMN {name}"
            case RenameColumn(name, new_name):
                sql = f"ALTER TABLE {{table}} RENAME COLUMN {name} TO {new_name}"
            case WidenColumn(name, data_type):
                sql = f"ALTER TABLE {{table}} ALTER COLUMN {name} SET DATA TYPE {DIALECT.format_type(data_type)}"
            case Compact():
                sql = ROW_WRITES["optimize"]
            case _:
                raise NotImplementedError(f"Trino has no statement for {step}")
        self.execute_statement(handle, sql)

    def read_metadata_table(self, handle, suffix, columns="*", clauses=""):
        return self.run_query(f'SELECT {columns} FROM {handle["catalog"]}.lake."{handle["name"]}${suffix}" {clauses}')

    def execute_statement(self, handle, statement):
        for sql in statement.split("; "):
            values = dict(handle)
            if "{parent_snapshot_id}" in sql:
                [(values["parent_snapshot_id"],)] = self.read_metadata_table(
                    handle, "snapshots", "parent_id", "ORDER BY committed_at DESC LIMIT 1")
            try:
                self.run_query(sql.format(**values))
            finally:
                if handle["mirror"]:
                    handle["mirror"].download_changes()

    def read_rows(self, handle, columns):
        return self.run_query(f"SELECT {', '.join(columns)} FROM {handle['table']}")

    def close(self):
        self._server.kill()
        self._server.wait()
