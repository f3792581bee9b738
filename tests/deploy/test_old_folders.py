"""A data folder that an earlier release has written, with work under way, opens whole."""

import signal
import subprocess
import tarfile
from io import BytesIO

import pytest

from catalog_sync.local.folder import running_stack
from tests.support.api import counted, item
from tests.support.serving import assert_work_is_finished, begin_work, run
from tests.support.template import ROOT

FIRST_RELEASE = "91db340"
# The last whose AWS endpoint asked for no credentials.
SECOND_RELEASE = "bc28de1"


def python_path_of(release, folder):
    archive = subprocess.run(["git", "archive", release], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"commit {release} is not in this checkout")
    with tarfile.open(fileobj=BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return f"{folder}/cli:{folder}/layers/shared"


def test_a_folder_without_credentials_opens_whole_and_gets_its_own(serve, origin, tmp_path):
    old = serve("--port", "0", PYTHONPATH=python_path_of(SECOND_RELEASE, tmp_path / "old"))
    assert ("awsAccessKeyId" in old.address, run("keys", "list", "--data", old.folder).returncode) == (False, 0)
    job_id = begin_work(old.api, origin)
    old.kill_emulator()

    api = assert_work_is_finished(serve, origin, job_id)
    assert (api.key, len(running_stack(old.folder).awsSecretAccessKey)) == (old.api.key, 40)


def test_a_folder_of_the_first_release_opens_and_its_work_is_finished(serve, origin, tmp_path):
    old = serve("--port", "0", PYTHONPATH=python_path_of(FIRST_RELEASE, tmp_path / "old"))
    assert running_stack(old.folder).consoleUrl == ""
    waiting = old.api.uploaded([item("waiting")])
    job_id = begin_work(old.api, origin)
    assert old.stop(signal.SIGTERM) == 0
    assert (old.folder / "s3").exists()

    api = assert_work_is_finished(serve, origin, job_id, was_format_1=True)
    assert (api.key, api.post(f"/imports/{waiting}/start").status) == (old.api.key, 202)
    assert counted(api.finished(waiting)) == {"created": 1}
    assert not (old.folder / "s3").exists()
