import gc
import os
import signal
from contextlib import ExitStack, suppress
from random import Random

import psutil
import pytest
from hypothesis import settings

os.environ.update(AWS_ACCESS_KEY_ID="test", AWS_SECRET_ACCESS_KEY="test", AWS_DEFAULT_REGION="us-east-1")
os.environ.update(AWS_EC2_METADATA_DISABLED="true", SAM_CLI_TELEMETRY="0")
os.environ.update(AWS_CONFIG_FILE=os.devnull, AWS_SHARED_CREDENTIALS_FILE=os.devnull)
for name in ("AWS_PROFILE", "AWS_SESSION_TOKEN", "AWS_ENDPOINT_URL", "CATALOG_SYNC_URL", "CATALOG_SYNC_KEY"):
    os.environ.pop(name, None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
pytest.register_assert_rewrite("tests.support")


# As in the functions. Each full collection would walk all of moto, botocore and the collected tests.
gc.set_threshold(100_000)


@pytest.fixture(scope="module", autouse=True)
def _spare_the_collector_what_is_loaded():
    gc.collect()
    gc.freeze()


@pytest.fixture(scope="session")
def aws():
    import moto  # noqa: F401  It must be imported before the clients that it is to answer are made.

    from tests.support.aws import Aws

    aws = Aws()
    gc.freeze()
    return aws


@pytest.fixture
def new_world(aws):
    """Makes an empty world, in place of the one before."""
    from moto import mock_aws

    from tests.support.world import World

    worlds = []
    with mock_aws(config={"core": {"reset_boto3_session": False}}) as mock:

        def make():
            mock.reset()
            worlds.append(World(aws))
            return worlds[-1]

        yield make
    assert [denied for world in worlds for denied in world.denied] == [], "template.yaml does not allow these calls"


@pytest.fixture
def world(new_world):
    return new_world()


@pytest.fixture
def throttle(monkeypatch):
    """`throttle(world)` makes DynamoDB refuse writes past its rates, as AWS does."""
    from tests.support.throttle import Throttle

    # The pauses between tries are drawn at random, and an unlucky run of short ones gives up early.
    monkeypatch.setattr("catalog_core.aws.patience.random", Random(1))
    return lambda world, **rates: Throttle(world, monkeypatch, **rates)


@pytest.fixture
def api(world):
    """A catalog in the in-process world."""
    return world.catalog()


@pytest.fixture
def new_origin():
    from tests.support.origin import Origin

    with ExitStack() as origins:
        yield lambda **options: origins.enter_context(Origin(**options))


@pytest.fixture
def origin(new_origin):
    return new_origin()


@pytest.fixture(scope="session")
def stack_folder(tmp_path_factory):
    return tmp_path_factory.mktemp("stack")


@pytest.fixture(scope="session")
def stack(stack_folder):
    """A running local stack that reaches only 127.0.0.1."""
    from catalog_sync.local.stack import local_stack

    with local_stack(stack_folder, 0, {"OutboundAllow": "127.0.0.1"}) as running:
        yield running


@pytest.fixture
def live(stack):
    """A new catalog on the local stack."""
    from tests.support.live import new_catalog

    return new_catalog(stack)


@pytest.fixture
def serve(tmp_path):
    """Starts `catalog-sync serve`, each time on the same folder."""
    from tests.support.serving import Serving

    started = []

    def start(*options, **environment):
        started.append(Serving(tmp_path / "data", *options, **environment))
        return started[-1]

    yield start
    for serving in started:
        with suppress(psutil.NoSuchProcess, ProcessLookupError):
            serving.stop(signal.SIGTERM)
