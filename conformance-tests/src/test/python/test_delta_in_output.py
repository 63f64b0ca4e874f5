"""A Delta target outside its source's directory, whose log has absolute paths."""

import os

import boto3
import pytest

from engines.engine import Table
from engines.trino import Trino
from harness.isomer import translate_table
from harness.sources import COLUMNS, ROWS, create_source


@pytest.mark.parametrize("store", ["disk", "s3"])
def test_trino_reads_absolute_paths(store, get_engine, tmp_path):
    source, output = create_source("parquet", tmp_path / "my orders", get_engine), str(tmp_path / "target")
    if store == "s3":
        s3 = boto3.resource("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
        s3.create_bucket(Bucket="delta-output")
        bucket = s3.create_bucket(Bucket="delta-input")
        for file in tmp_path.rglob("*.parquet"):
            bucket.upload_file(str(file), str(file.relative_to(tmp_path)))
        source, output = Table("parquet", "s3://delta-input/my orders"), "s3://delta-output/orders"

    target = translate_table("sync", source, "delta", "--output", output, "--delta-in-output")

    trino = get_engine(Trino.name)
    assert target.location == output
    trino.run_query(f"CALL delta.system.register_table('lake', 'absolute_{store}', '{output}')")
    assert sorted(trino.read_rows({"table": f"delta.lake.absolute_{store}"}, COLUMNS)) == ROWS
