"""ClickHouse, embedded in a Node.js process through chDB."""

import json
import os
import subprocess
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from engines.engine import EngineError, Reader, get_tool_directory, translate_errors
from engines.sql import SqlDialect
from harness.queries import convert_arrow_rows

TABLE_FUNCTIONS = {"delta": "deltaLakeLocal", "iceberg": "icebergLocal"}


class ClickHouseDialect(SqlDialect):
    type_names = SqlDialect.type_names | {"date32[day]": "Date32", "timestamp[us]": "DateTime64(6)",
                                          "timestamp[us, tz=UTC]": "DateTime64(6, 'UTC')"}

    def format_literal(self, value, data_type):
        # Its parser of floating-point text is not exact, unlike that of numeric literals.
        if pa.types.is_floating(data_type):
            return f"CAST({value!r} AS {self.format_type(data_type)})"
        return super().format_literal(value, data_type)


class ClickHouse(Reader):
    name = "clickhouse"

    def __init__(self, directory, warehouse_directory):
        """ClickHouse reads local tables only below its working directory, `warehouse_directory`."""
        self._result_path = directory / "result.parquet"
        environment = os.environ | {"NODE_PATH": str(get_tool_directory("chdb-3.4.0") / "node_modules"), "TZ": "UTC"}
        self._server = subprocess.Popen(["node", Path(__file__).with_name("clickhouse_server.js"), directory / "database"],
                                        cwd=warehouse_directory, env=environment,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def load_table(self, table):
        return f"{TABLE_FUNCTIONS[table.format]}('{table.get_directory()}')"

    def execute_query(self, handle, query):
        self._result_path.unlink(missing_ok=True)
        sql = (f"{ClickHouseDialect().format_query(query, handle)} INTO OUTFILE '{self._result_path}' FORMAT Parquet"
               " SETTINGS output_format_parquet_string_as_string = 0")
        print(json.dumps(sql), file=self._server.stdin, flush=True)
        response = self._server.stdout.readline()
        if not response:
            raise RuntimeError(f"ClickHouse exited with status {self._server.wait()} in: {sql}")
        if message := json.loads(response):
            raise EngineError(message)
        with translate_errors():
            return convert_arrow_rows(pq.read_table(self._result_path))

    def close(self):
        self._server.kill()
        self._server.wait()
