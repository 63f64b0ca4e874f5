"""PyArrow, which writes a plain Parquet directory with encodings that table writers do not use by default."""

import uuid

import pyarrow as pa
import pyarrow.parquet as pq

from engines.engine import Writer
from harness.steps import Append


class PyArrow(Writer):
    name = "pyarrow"

    def create_table(self, table_format, directory, definition):
        directory.mkdir(parents=True)
        return directory, definition

    def apply_step(self, handle, step, schema):
        if not isinstance(step, Append):
            raise NotImplementedError(f"A Parquet directory does not support {step}")
        directory, definition = handle
        stored_schema = pa.schema([(field.name, definition.stored_types.get(field.name, field.type)) for field in schema])
        pq.write_table(step.build_arrow_table(schema).cast(stored_schema), directory / f"{uuid.uuid4()}.parquet",
                       **definition.writer_options)

    def close(self):
        pass
