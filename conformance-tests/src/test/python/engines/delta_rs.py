"""delta-rs, in a worker process: conda-forge has no Python version with both it and PyIceberg."""

import functools
import importlib.util
import operator

import pyarrow as pa
import pyarrow.compute as pc

from engines.engine import Engine, Reader, Statements, Writer
from engines.sql import SqlDialect
from engines.worker import Worker
from harness.queries import OPERATORS, RowCount, convert_arrow_rows
from harness.steps import AddColumn, Append, Compact, Delete

if importlib.util.find_spec("deltalake"):  # Only in the worker.
    import deltalake


def build_rows(table, *order_ids):
    rows = [{"order_id": order_id, "item": "rack", "quantity": 1, "region": "asia"} for order_id in order_ids]
    return pa.Table.from_pylist(rows, pa.schema(table.schema().to_arrow()))


def write_rows(table, order_id, **options):
    deltalake.write_deltalake(table, build_rows(table, order_id), **options)


def merge_rows(table):
    merger = table.merge(build_rows(table, 1, 22), "t.order_id = s.order_id", source_alias="s", target_alias="t")
    merger.when_matched_update_all().when_not_matched_insert_all().execute()


def add_and_drop_constraint(table):
    table.alter.add_constraint({"positive_id": "order_id > 0"})
    table.alter.drop_constraint("positive_id")


def replace_table(table):
    deltalake.DeltaTable.create(table.table_uri, table.schema(), mode="overwrite", partition_by=["region"])


WRITES = {
    "append": lambda table: write_rows(table, 20, mode="append"),
    "update": lambda table: table.update({"quantity": "99"}, predicate="order_id = 4"),
    "delete_rows": lambda table: table.delete("order_id = 10"),
    "merge": merge_rows,
    "compact": lambda table: table.optimize.compact(),
    "z_order": lambda table: table.optimize.z_order(["order_id"]),
    "overwrite_partition": lambda table: write_rows(table, 23, mode="overwrite", predicate="region = 'asia'"),
    "delete_partition": lambda table: table.delete("region = 'americas'"),
    "restore": lambda table: table.restore(table.version() - 1),
    "repair": lambda table: table.repair(),
    "add_column": lambda table: table.alter.add_columns(deltalake.Field("note", "string")),
    "constraints": add_and_drop_constraint,
    "set_properties": lambda table: table.alter.set_table_properties({"delta.logRetentionDuration": "interval 1 days"}),
    "set_description": lambda table: table.alter.set_table_description("changed"),
    "set_name": lambda table: table.alter.set_table_name("changed"),
    "set_column_metadata": lambda table: table.alter.set_column_metadata("item", {"comment": "changed"}),
    "add_feature": lambda table: table.alter.add_feature(deltalake.TableFeatures.AppendOnly, True),
    "compact_logs": lambda table: table.compact_logs(0, table.version()),
    "create_checkpoint": lambda table: table.create_checkpoint(),
    "generate_manifest": lambda table: table.generate(),
    "overwrite": lambda table: write_rows(table, 30, mode="overwrite"),
    "overwrite_schema": lambda table: write_rows(table, 31, mode="overwrite", schema_mode="overwrite"),
    "delete_all": lambda table: table.delete(),
    "replace_table": replace_table,
}
CLEANUPS = {
    "vacuum": lambda table: table.vacuum(0, dry_run=False, enforce_retention_duration=False),
    "vacuum_full": lambda table: table.vacuum(0, dry_run=False, enforce_retention_duration=False, full=True),
    "cleanup_metadata": lambda table: table.cleanup_metadata(),
}


def run_statement(location, name):
    (WRITES | CLEANUPS)[name](deltalake.DeltaTable(location))


def run_sql(location, sql):
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(location))
    return convert_arrow_rows(pa.table(query.execute(sql).read_all()))


def build_predicate(condition):
    column = pc.field(condition.field.name)
    if condition.value is None:
        return column.is_null()
    return OPERATORS[condition.operator](column, pa.scalar(condition.value, condition.field.type))


def query_dataset(location, query):
    dataset = deltalake.DeltaTable(location).to_pyarrow_dataset()
    if isinstance(query, RowCount):
        return [[dataset.count_rows()]]
    predicate = functools.reduce(operator.and_, map(build_predicate, query.conditions), pc.scalar(True))
    return convert_arrow_rows(dataset.to_table([field.name for field in query.list_result_fields()], predicate))


def create_delta_table(location, definition):
    deltalake.DeltaTable.create(location, definition.schema, partition_by=list(definition.partition_columns))


def change_table(location, step, schema):
    table = deltalake.DeltaTable(location)
    match step:
        case Append():
            deltalake.write_deltalake(table, step.build_arrow_table(schema), mode="append")
        case Delete():
            table.delete(step.format_predicate())
        case AddColumn(name):
            table.alter.add_columns(deltalake.Field.from_arrow(schema.field(name)))
        case Compact():
            table.optimize.compact()
        case _:
            raise NotImplementedError(f"delta-rs has no call for {step}")


def write_table(location, rows, options):
    deltalake.write_deltalake(location, rows, **options)


class DataFusionDialect(SqlDialect):
    type_names = SqlDialect.type_names | {"timestamp[us]": "TIMESTAMP(6)",
                                          "timestamp[us, tz=UTC]": "TIMESTAMP(6) WITH TIME ZONE"}


class DeltaRs(Engine, Reader, Writer):
    """Reads through `QueryBuilder`."""

    name = "delta-rs"
    statements = {"delta": Statements({name: name for name in WRITES}, {name: name for name in CLEANUPS}, drops={})}

    def __init__(self, directory):
        self.worker = Worker(self.name, directory / "worker.log")

    def write_rows(self, location, rows, **options):
        """Calls `write_deltalake` with the Arrow table `rows`."""
        self.worker.call_function(write_table, str(location), rows, options)

    def open_table(self, table):
        return table.location

    def execute_statement(self, handle, statement):
        self.worker.call_function(run_statement, handle, statement)

    def read_rows(self, handle, columns):
        return self.worker.call_function(run_sql, handle, f"SELECT {', '.join(columns)} FROM t")

    def execute_query(self, handle, query):
        return self.worker.call_function(run_sql, handle.location, DataFusionDialect().format_query(query, "t"))

    def create_table(self, table_format, directory, definition):
        self.worker.call_function(create_delta_table, str(directory), definition)
        return str(directory)

    def apply_step(self, handle, step, schema):
        self.worker.call_function(change_table, handle, step, schema)

    def close(self):
        self.worker.close()


class DeltaRsArrow(Reader):
    """Reads through `to_pyarrow_dataset`, which prunes and decodes files independently of `QueryBuilder`."""

    name = "delta-rs-arrow"
    supports_aggregates = False

    def __init__(self, delta_rs):
        self._worker = delta_rs.worker

    def execute_query(self, handle, query):
        return self._worker.call_function(query_dataset, handle.location, query)

    def close(self):
        pass
