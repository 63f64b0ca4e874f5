"""Checks FakeGcs with Google's Python client, which shares no code with the Java library that Isomer uses."""
import os
import subprocess

import pytest
from google.api_core import exceptions
from google.cloud import storage
from google.oauth2.credentials import Credentials


@pytest.fixture(scope="module")
def bucket():
    command = ["java", "-cp", os.environ["FAKE_GCS_CLASS_PATH"], "dev.isomer.testing.FakeGcs"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        endpoint = server.stdout.readline().strip()
        assert endpoint.startswith("http://127.0.0.1:")
        yield storage.Client("dummy", Credentials("dummy-token"), client_options={"api_endpoint": endpoint}).bucket("lake")


def test_generation_preconditions(bucket):
    blob = bucket.blob("log/p=a b+c%2F#?é")
    blob.metadata = {"token": "1"}
    blob.upload_from_string(b"0123456789", if_generation_match=0)
    with pytest.raises(exceptions.PreconditionFailed):
        bucket.blob(blob.name).upload_from_string(b"other", if_generation_match=0)

    stored = bucket.get_blob(blob.name)
    assert (stored.size, stored.generation, stored.metadata) == (10, blob.generation, {"token": "1"})
    assert stored.time_created is not None
    with pytest.raises(exceptions.PreconditionFailed):
        bucket.blob(blob.name).download_as_bytes(if_generation_match=blob.generation + 1)


def test_ranges_and_deletion(bucket):
    bucket.blob("ranges").upload_from_string(b"0123456789")
    assert bucket.blob("ranges").download_as_bytes(start=2, end=4) == b"234"
    assert bucket.blob("ranges").download_as_bytes(start=-3) == b"789"
    with pytest.raises(exceptions.RequestRangeNotSatisfiable):
        bucket.blob("ranges").download_as_bytes(start=10)
    bucket.blob("ranges").delete()
    with pytest.raises(exceptions.NotFound):
        bucket.blob("ranges").download_as_bytes()


def test_resumable_upload(bucket):
    content = os.urandom(600_000)
    with bucket.blob("parts").open("wb", chunk_size=256 << 10) as stream:
        stream.write(content)
    assert bucket.blob("parts").download_as_bytes() == content


def test_listing_is_paged_and_includes_start_offset(bucket):
    for name in ("t/a", "t/b", "t/c/deep", "t/d", "tt"):
        bucket.blob(name).upload_from_string(b"x")
    blobs = bucket.list_blobs(prefix="t/", delimiter="/", start_offset="t/b", page_size=2)
    assert [blob.name for blob in blobs] == ["t/b", "t/d"]
    assert (blobs.prefixes, blobs.page_number) == ({"t/c/"}, 2)
