"""Spark 3.5 and 4 in local mode, each in a worker process with its connectors."""

import itertools
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from engines.engine import Reader, Writer, get_tool_directory
from engines.sql import SqlDialect
from engines.worker import Worker
from harness.steps import AddColumn, Append, Compact, Delete, DropColumn, RenameColumn, WidenColumn

# Nothing here changes how Spark decodes a file: a target must be readable with the defaults.
SETTINGS = {
    "spark.master": "local[1]",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.memory": "2g",
    "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:ReservedCodeCacheSize=256m",
    "spark.log.level": "OFF",
    "spark.ui.enabled": "false",
    "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
                            "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
    "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
    "spark.sql.catalog.lake.type": "hadoop",
    # On tables this small, planning and code generation take most of the time.
    "spark.sql.shuffle.partitions": "1",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
    # Several pages per column chunk, so that readers use the page indexes of copies.
    "spark.hadoop.parquet.page.row.count.limit": "100",
}


def get_session():
    from pyspark.sql import SparkSession
    return SparkSession.getActiveSession()


def start_session(settings):
    from pyspark.sql import SparkSession
    SparkSession.builder.config(map=settings).getOrCreate()


def run_sql(sql, settings):
    session = get_session()
    try:
        for key, value in settings.items():
            session.conf.set(key, value)
        return [tuple(row.asDict(recursive=True).values()) for row in session.sql(sql).collect()]
    finally:
        for key in settings:
            session.conf.unset(key)


def create_view(name, table_format, location):
    get_session().read.format(table_format).load(location).createOrReplaceTempView(name)


class SparkDialect(SqlDialect):
    identifier_quote = "`"
    type_names = SqlDialect.type_names | {"string": "STRING", "binary": "BINARY", "timestamp[us]": "TIMESTAMP_NTZ",
                                          "timestamp[us, tz=UTC]": "TIMESTAMP"}

    def format_type(self, data_type):
        if pa.types.is_struct(data_type):
            return f"STRUCT<{self.format_columns(data_type)}>"
        if pa.types.is_map(data_type):
            return f"MAP<{self.format_type(data_type.key_type)}, {self.format_type(data_type.item_type)}>"
        if pa.types.is_list(data_type):
            return f"ARRAY<{self.format_type(data_type.value_type)}>"
        return super().format_type(data_type)

    def format_string(self, text):
        return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


DIALECT = SparkDialect()


def build_table_properties(table_format, definition):
    if table_format == "delta":
        return {"delta.enableDeletionVectors": str(definition.merge_on_read).lower(),
                "delta.columnMapping.mode": definition.delta_column_mapping}
    return {"write.delete.mode": "merge-on-read" if definition.merge_on_read else "copy-on-write",
            "format-version": definition.iceberg_version, "write.parquet.page-row-limit": 100}


class Spark(Reader, Writer):
    """The JVM exits when the worker's end of its standard input closes."""

    def __init__(self, name, directory, warehouse_directory):
        self._directory, self._warehouse_directory, self._numbers = directory, warehouse_directory, itertools.count()
        self._worker = Worker(name, directory / "worker.log")
        self._worker.call_function(start_session, SETTINGS | {
            "spark.driver.extraClassPath": f"{get_tool_directory(name)}/connectors/*",
            "spark.local.dir": str(directory), "spark.sql.catalog.lake.warehouse": str(warehouse_directory)})

    def _run_sql(self, sql, settings=None):
        return self._worker.call_function(run_sql, sql, settings or {})

    def load_table(self, table):
        name = f"view_{next(self._numbers)}"
        self._worker.call_function(create_view, name, table.format, table.location)
        return name

    def execute_query(self, handle, query):
        return self._run_sql(DIALECT.format_query(query, handle))

    def create_table(self, table_format, directory: Path, definition):
        path_parts = directory.relative_to(self._warehouse_directory).parts
        name = f"delta.`{directory}`" if table_format == "delta" else "lake." + ".".join(f"`{p}`" for p in path_parts)
        partition_columns = ", ".join(map(DIALECT.quote_identifier, definition.partition_columns))
        properties = build_table_properties(table_format, definition)
        self._run_sql(f"CREATE TABLE {name} ({DIALECT.format_columns(definition.schema)}) USING {table_format}"
                      + (f" PARTITIONED BY ({partition_columns})" if partition_columns else "")
                      + f""" TBLPROPERTIES ({', '.join(f"'{key}' = '{value}'" for key, value in properties.items())})""")
        return table_format, name, definition.writer_options

    def apply_step(self, handle, step, schema):
        table_format, table, settings = handle
        match step:
            case Append():
                path = self._directory / f"rows_{next(self._numbers)}.parquet"
                pq.write_table(step.build_arrow_table(schema), path)
                self._run_sql(f"INSERT INTO {table} SELECT * FROM parquet.`{path}`",
                              settings | {"spark.sql.parquet.datetimeRebaseModeInRead": "CORRECTED"})
            case Delete():
                self._run_sql(f"DELETE FROM {table} WHERE {step.format_predicate()}")
            case AddColumn(name, data_type):
                self._run_sql(f"ALTER TABLE {table} ADD COLUMN {name} {DIALECT.format_type(data_type)}")
            case DropColumn(name):
                self._run_sql(f"ALTER TABLE {table} DROP COLUMN {name}")
            case RenameColumn(name, new_name):
                self._run_sql(f"ALTER TABLE {table} RENAME COLUMN {name} TO {new_name}")
            case WidenColumn(name, data_type):
                if table_format == "delta":
                    self._run_sql(f"ALTER TABLE {table} SET TBLPROPERTIES ('delta.enableTypeWidening' = 'true')")
                self._run_sql(f"ALTER TABLE {table} ALTER COLUMN {name} TYPE {DIALECT.format_type(data_type)}")
            case Compact() if table_format == "delta":
                self._run_sql(f"OPTIMIZE {table}")
            case Compact():
                self._run_sql(f"CALL lake.system.rewrite_data_files('{table}', options => map('rewrite-all', 'true'))")
            case _:
                raise NotImplementedError(f"Spark has no statement for {step}")

    def close(self):
        self._worker.close()
