"""Formats queries, types and literals as SQL. An engine overrides what its dialect spells differently."""

import pyarrow as pa

from harness.queries import Aggregate, RowCount


class SqlDialect:
    identifier_quote = '"'
    type_names = {"bool": "BOOLEAN", "int8": "TINYINT", "int16": "SMALLINT", "int32": "INTEGER", "int64": "BIGINT",
                  "float": "REAL", "double": "DOUBLE", "date32[day]": "DATE", "string": "VARCHAR"}

    def quote_identifier(self, name):
        return f"{self.identifier_quote}{name}{self.identifier_quote}"

    def format_type(self, data_type):
        if pa.types.is_decimal(data_type):
            return f"DECIMAL({data_type.precision}, {data_type.scale})"
        return self.type_names[str(data_type)]

    def format_columns(self, fields):
        return ", ".join(f"{self.quote_identifier(field.name)} {self.format_type(field.type)}" for field in fields)

    def format_string(self, text):
        return "'" + text.replace("'", "''") + "'"

    def format_literal(self, value, data_type):
        if value is None:
            return "NULL"
        if pa.types.is_string(data_type):
            return self.format_string(value)
        if pa.types.is_binary(data_type):
            return f"X'{value.hex()}'"
        if pa.types.is_timestamp(data_type):
            text = value.replace(tzinfo=None).isoformat(" ", "microseconds")
        elif pa.types.is_floating(data_type):
            text = repr(value).replace("inf", "Infinity").replace("nan", "NaN")
        else:
            text = format(value, "f") if pa.types.is_decimal(data_type) else str(value).lower()
        return f"CAST('{text}' AS {self.format_type(data_type)})"

    def format_condition(self, condition):
        column = self.quote_identifier(condition.field.name)
        if condition.value is None:
            return f"{column} IS NULL"
        return f"{column} {condition.operator} {self.format_literal(condition.value, condition.field.type)}"

    def format_query(self, query, relation):
        if isinstance(query, RowCount):
            return f"SELECT count(*) FROM {relation}"
        if isinstance(query, Aggregate):
            results = [f"{function}({self.quote_identifier(field.name)}) AS {function}_{index}"
                       for index, field in enumerate(query.fields) for function in ("min", "max", "count")]
            return f"SELECT {', '.join(results)} FROM {relation}"
        columns = ", ".join(self.quote_identifier(field.name) for field in query.list_result_fields())
        predicate = " AND ".join(map(self.format_condition, query.conditions))
        return f"SELECT {columns} FROM {relation}" + (f" WHERE {predicate}" if predicate else "")
