"""dump.py FORMAT TABLE FILE: reads a table with delta-rs or PyIceberg, and writes its rows as Parquet."""
import os
import sys
from pathlib import Path

import pyarrow
import pyarrow.parquet

table_format, location, dump = sys.argv[1:]
if table_format == "delta":
    from deltalake import DeltaTable, QueryBuilder

    # The SQL reader; the Arrow one rejects deletion vectors and column mapping.
    rows = QueryBuilder().register("t", DeltaTable(location)).execute("SELECT * FROM t").read_all()
else:
    from pyiceberg.table import StaticTable

    metadata = Path(location, "metadata")
    version = (metadata / "version-hint.text").read_text().strip()
    table = StaticTable.from_metadata(str(metadata / f"v{version}.metadata.json"))
    if table.format_version >= 3:
        # There, PyIceberg reads INT96 timestamps only with this setting.
        os.environ["PYICEBERG_DOWNCAST_NS_TIMESTAMP_TO_US_ON_WRITE"] = "true"
    rows = table.scan().to_arrow()
pyarrow.parquet.write_table(pyarrow.table(rows), dump)
