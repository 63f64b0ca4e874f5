"""PyIceberg with a SQL catalog, in the test process."""

import datetime
import functools
import itertools
import uuid

import pyarrow as pa
import pyarrow.parquet as pq
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.expressions import AlwaysTrue, And, EqualTo, GreaterThan, IsNull, LessThan
from pyiceberg.table import StaticTable
from pyiceberg.transforms import IdentityTransform
from pyiceberg.types import DecimalType, DoubleType, LongType, StringType

from engines.engine import Engine, Reader, Statements, Writer, translate_errors
from harness.queries import RowCount, convert_arrow_rows
from harness.steps import AddColumn, Append, Delete, DropColumn, RenameColumn, WidenColumn

PREDICATES = {"=": EqualTo, ">": GreaterThan, "<": LessThan}


def build_rows(table, *order_ids, region="asia"):
    rows = [{"order_id": order_id, "item": "rack", "quantity": 1, "region": region} for order_id in order_ids]
    return pa.Table.from_pylist(rows, table.schema().as_arrow())


def add_file(table):
    path = f"{table.location().removeprefix('file://')}/{uuid.uuid4()}.parquet"
    rows = build_rows(table, 25)
    # add_files rejects a file with field ids.
    pq.write_table(rows.cast(pa.schema([field.remove_metadata() for field in rows.schema])), path)
    table.add_files([path])


def roll_back_delete(table):
    snapshot_id = table.current_snapshot().snapshot_id
    table.delete("region = 'europe'")
    table.manage_snapshots().rollback_to_snapshot(snapshot_id).commit()


def create_and_remove_refs(table):
    snapshot_id = table.current_snapshot().snapshot_id
    table.manage_snapshots().create_tag(snapshot_id, "audited").create_branch(snapshot_id, "staging").commit()
    table.append(build_rows(table, 26), branch="staging")
    table.manage_snapshots().remove_tag("audited").remove_branch("staging").commit()


def rename_table(table):
    table.catalog.rename_table(table.name(), "lake.renamed")
    table.catalog.rename_table("lake.renamed", table.name())


def expire_snapshots(table):
    table.maintenance.expire_snapshots().older_than(datetime.datetime.now(datetime.UTC)).commit()


STATEMENTS = Statements(
    writes={
        "append": lambda table: table.append(build_rows(table, 20, 21)),
        "delete_rows": lambda table: table.delete("order_id = 10"),
        "overwrite_rows": lambda table: table.overwrite(build_rows(table, 22), "order_id = 4"),
        "upsert": lambda table: table.upsert(build_rows(table, 7, 23), ["order_id"]),
        "overwrite_partition": lambda table: table.dynamic_partition_overwrite(
            build_rows(table, 24, region="americas")),
        "delete_partition": lambda table: table.delete("region = 'asia'"),
        "add_files": add_file,
        "rollback": roll_back_delete,
        "refs": create_and_remove_refs,
        "add_column": lambda table: table.update_schema().add_column("note", StringType()).commit(),
        "update_spec": lambda table: table.update_spec().add_identity("item").commit(),
        "update_sort_order": lambda table: table.update_sort_order().asc("order_id", IdentityTransform()).commit(),
        "set_properties": lambda table: table.transaction().set_properties(team="sales").commit_transaction(),
        "rename_table": rename_table,
        "overwrite": lambda table: table.overwrite(build_rows(table, 30)),
        "delete_all": lambda table: table.delete(),
    },
    cleanups={"expire_snapshots": expire_snapshots},
    drops={
        "purge_table": lambda table: table.catalog.purge_table(table.name()),
        "drop_table": lambda table: table.catalog.drop_table(table.name()),
    },
)


def build_predicate(condition):
    name = condition.field.name
    return IsNull(name) if condition.value is None else PREDICATES[condition.operator](name, condition.value)


def convert_type(data_type):
    if pa.types.is_decimal(data_type):
        return DecimalType(data_type.precision, data_type.scale)
    return {pa.int64(): LongType(), pa.float64(): DoubleType(), pa.string(): StringType()}[data_type]


class PyIceberg(Engine, Reader, Writer):
    name = "pyiceberg"
    statements = {"iceberg": STATEMENTS}
    supports_aggregates = False

    def __init__(self, directory):
        self._table_numbers = itertools.count()
        self.catalog = SqlCatalog("test", uri=f"sqlite:///{directory}/catalog.db", warehouse=directory.as_uri())
        self.catalog.create_namespace("lake")

    def open_table(self, table):
        name = f"lake.table_{next(self._table_numbers)}"
        self.catalog.register_table(name, StaticTable.from_metadata(table.location).metadata_location)
        return name

    def execute_statement(self, handle, statement):
        with translate_errors():
            statement(self.catalog.load_table(handle))

    def read_rows(self, handle, columns):
        with translate_errors():
            rows = self.catalog.load_table(handle).scan(selected_fields=tuple(columns)).to_arrow().to_pylist()
        return [tuple(row[column] for column in columns) for row in rows]

    def load_table(self, table):
        with translate_errors():
            return StaticTable.from_metadata(table.location)

    def execute_query(self, handle, query):
        with translate_errors():
            if isinstance(query, RowCount):
                return [[handle.scan().count()]]
            predicate = functools.reduce(And, map(build_predicate, query.conditions), AlwaysTrue())
            names = [field.name for field in query.list_result_fields()]
            return convert_arrow_rows(handle.scan(predicate, tuple(names)).to_arrow().select(names))

    def create_table(self, table_format, directory, definition):
        table = self.catalog.create_table(f"lake.table_{next(self._table_numbers)}", definition.schema, str(directory))
        for name in definition.partition_columns:
            table.update_spec().add_identity(name).commit()
        return table

    def apply_step(self, handle, step, schema):
        match step:
            case Append():
                handle.append(step.build_arrow_table(schema))
            case Delete():
                handle.delete(step.format_predicate())
            case AddColumn(name, data_type):
                handle.update_schema().add_column(name, convert_type(data_type)).commit()
            case DropColumn(name):
                handle.update_schema().delete_column(name).commit()
            case RenameColumn(name, new_name):
                handle.update_schema().rename_column(name, new_name).commit()
            case WidenColumn(name, data_type):
                handle.update_schema().update_column(name, convert_type(data_type)).commit()
            case _:
                raise NotImplementedError(f"PyIceberg has no call for {step}")

    def close(self):
        self.catalog.close()
