"""Runs in delta-rs's own environment. `URI` prints a table's ids as JSON; `URI ID...` appends rows."""
import json
import os
import sys

import deltalake
import pyarrow as pa

from azurite import SETTINGS

OPTIONS = {"account_key": SETTINGS["AccountKey"], "endpoint": SETTINGS["BlobEndpoint"], "allow_http": "true"}

uri, *ids = sys.argv[1:]
if ids:
    deltalake.write_deltalake(uri, pa.table({"id": list(map(int, ids))}), mode="append", storage_options=OPTIONS)
else:
    query = deltalake.QueryBuilder().register("t", deltalake.DeltaTable(uri, storage_options=OPTIONS))
    print(json.dumps(sorted(pa.table(query.execute("SELECT id FROM t").read_all())["id"].to_pylist())), flush=True)
# The interpreter's shutdown can race with delta-rs's threads.
os._exit(0)
