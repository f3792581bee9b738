import pytest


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
