import pytest
from botocore.exceptions import ClientError

from catalog_core.aws.runtime import BUCKETS_WITH_VERSIONS
from catalog_core.base.errors import Unavailable
from tests.support.template import functions, permissions, properties


@pytest.fixture
def bucket(world):
    return world.runtime.bucket("IMPORTS")


def test_keys_by_prefix_and_start(bucket):
    for key in ("a/1", "b/1", "b/3", "c/1"):
        bucket.put(key, b"")
    assert list(bucket.keys("b/")) == ["b/1", "b/3"]
    assert list(bucket.keys("b/", after="b/2")) == ["b/3"]
    assert len(list(bucket.keys())) == 4


def test_find_and_download(bucket, tmp_path):
    assert bucket.find("a") is None
    bucket.put("a", b"first")
    version = bucket.latest("a").id
    bucket.put("a", b"second")
    assert bucket.find("a") == b"second"
    bucket.download("a", tmp_path / "latest")
    bucket.download("a", tmp_path / "first", version)
    assert [(tmp_path / name).read_bytes() for name in ("latest", "first")] == [b"second", b"first"]


@pytest.mark.parametrize("name", ["IMPORTS", "SET_ASIDE"])
def test_delete_all_leaves_no_version_or_marker(world, name):
    bucket = world.runtime.bucket(name)
    for key in ("job/a", "job/a", "job/b", "job/upload", "other"):
        bucket.put(key, b"x")
    bucket.delete("job/b")
    bucket.delete_all("job/", keep=lambda key: key.endswith("upload"))
    left = world.aws.client("s3").list_object_versions(Bucket=world.settings[f"{name}_BUCKET"])
    assert ([entry["Key"] for entry in left["Versions"]], left.get("DeleteMarkers")) == (["job/upload", "other"], None)


def test_what_the_listings_and_deletions_need(world, bucket):
    bucket.put("a", b"")
    world.calls.clear()
    list(bucket.keys())
    bucket.delete_all("a")
    assert [call.needs for call in world.calls] == [
        {("s3:ListBucket", "ImportsBucket")},
        {("s3:ListBucketVersions", "ImportsBucket")},
        {("s3:DeleteObjectVersion", "ImportsBucket/*")},
    ]


def deny_objects(world, times):
    """As S3 may in a bucket's first 15 minutes with versions."""
    turns = iter(range(times))

    def before_call(call):
        if call.operation in ("get_object", "head_object") and next(turns, None) is not None:
            raise ClientError({"Error": {"Code": "404" if call.operation == "head_object" else "NoSuchKey"}}, "")

    world.before_call = before_call


READS = [
    lambda bucket: bucket.get("a"),
    lambda bucket: bucket.find("a"),
    lambda bucket: b"".join(bucket.blocks("a")),
    lambda bucket: bucket.put_first("a", b"other"),
    lambda bucket: b"x" * bucket.latest("a").size,
]


@pytest.mark.parametrize("read", READS)
def test_an_object_that_s3_denies_is_never_taken_for_missing(world, bucket, read):
    bucket.put("a", b"x")
    deny_objects(world, 3)
    assert read(bucket) == b"x"
    deny_objects(world, 1000)
    with pytest.raises(Unavailable):
        read(bucket)


def test_a_longer_key_does_not_stand_for_a_missing_one(bucket):
    bucket.put("ab", b"x")
    assert (bucket.find("a"), bucket.latest("a")) == (None, None)


def test_the_runtime_knows_which_buckets_have_versions(world):
    named = {
        name.lower() for name, bucket in properties("AWS::S3::Bucket").items() if "VersioningConfiguration" in bucket
    }
    assert {world.settings[f"{name}_BUCKET"] for name in BUCKETS_WITH_VERSIONS} == named


def test_whoever_reads_an_upload_may_ask_whether_it_is_really_missing():
    readers = [name for name in functions() if ("s3:GetObject", "ImportsBucket/*") in permissions(name)]
    assert "SplitImport" in readers
    assert [name for name in readers if ("s3:ListBucket", "ImportsBucket") not in permissions(name)] == []
