"""Engine-independent changes to a table. Each computes the expected schema and rows after it."""

import dataclasses

import pyarrow as pa


@dataclasses.dataclass(frozen=True)
class TableDefinition:
    schema: pa.Schema
    partition_columns: tuple[str, ...] = ()
    merge_on_read: bool = False
    delta_column_mapping: str = "none"
    iceberg_version: int = 2
    # Options that only one writer has: Spark's session settings, or arguments of `pyarrow.parquet.write_table`.
    writer_options: dict = dataclasses.field(default_factory=dict)
    # The Arrow types in which PyArrow stores columns, where they differ from `schema`.
    stored_types: dict = dataclasses.field(default_factory=dict)


class Step:
    def update_schema(self, schema):
        return schema

    def update_rows(self, rows, schema):
        """`schema` is the schema after this step."""
        return [{name: row.get(name) for name in schema.names} for row in rows]


class Sync(Step):
    """Syncs the target, so that the later steps reach it incrementally."""


class Compact(Step):
    pass


@dataclasses.dataclass
class Append(Step):
    rows: list[tuple]

    def build_arrow_table(self, schema):
        return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in self.rows], schema)

    def update_rows(self, rows, schema):
        return rows + self.build_arrow_table(schema).to_pylist()


@dataclasses.dataclass
class Delete(Step):
    ids: list[int]

    def format_predicate(self):
        return f"id IN ({', '.join(map(str, self.ids))})"

    def update_rows(self, rows, schema):
        return [row for row in rows if row["id"] not in self.ids]


@dataclasses.dataclass
class AddColumn(Step):
    name: str
    type: pa.DataType

    def update_schema(self, schema):
        return schema.append(pa.field(self.name, self.type))


@dataclasses.dataclass
class DropColumn(Step):
    name: str

    def update_schema(self, schema):
        return schema.remove(schema.get_field_index(self.name))


@dataclasses.dataclass
class RenameColumn(Step):
    name: str
    new_name: str

    def update_schema(self, schema):
        return schema.set(schema.get_field_index(self.name), schema.field(self.name).with_name(self.new_name))

    def update_rows(self, rows, schema):
        return super().update_rows([row | {self.new_name: row[self.name]} for row in rows], schema)


@dataclasses.dataclass
class WidenColumn(Step):
    name: str
    type: pa.DataType

    def update_schema(self, schema):
        return schema.set(schema.get_field_index(self.name), pa.field(self.name, self.type))
