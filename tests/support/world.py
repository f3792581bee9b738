"""The whole application in this process, on moto and a clock that the test moves. Workers run only when told to."""

import re
import time
from dataclasses import dataclass
from importlib import import_module
from itertools import count
from urllib.parse import unquote, urlsplit

import msgspec
from moto.core import DEFAULT_ACCOUNT_ID
from moto.dynamodb.models import dynamodb_backends
from moto.sqs.models import sqs_backends
from requests.structures import CaseInsensitiveDict

from catalog_core.api.request import BASE_PATH
from catalog_core.base.times import SECOND, Clock
from catalog_core.keys.service import create_key
from scripts.sample_events import gateway_event, queue_event
from tests.support.api import Answer, Api
from tests.support.aws import WRITES, WatchedRuntime, create_resources
from tests.support.template import functions, properties, target

ROUTES = [
    (route["Method"], re.sub(r"{\w+}", "[^/]+", route["Path"].replace("{externalId+}", ".+")), name)
    for name, function in functions().items()
    if (route := function.get("Events", {}).get("Route", {}).get("Properties"))
]
MAPPINGS = {
    target(mapping["EventSourceArn"]): target(mapping["FunctionName"])
    for mapping in properties("AWS::Lambda::EventSourceMapping").values()
}


class Died(BaseException):
    """Raised by a test where a function is to be killed. No `except Exception` sees it."""


class MovableClock(Clock):
    def __init__(self):
        # The start of a minute, and each reading a microsecond later than the last.
        self._at, self._readings = 1_798_761_600 * SECOND, count()

    def now(self):
        return self._at + next(self._readings)

    def sleep(self, seconds):
        time.sleep(seconds / 100)

    def advance(self, by):
        self._at += by


@dataclass
class Queued:
    queue: str
    body: str
    at: int
    times_received: int = 0


class World:
    def __init__(self, aws):
        self.aws, self.clock = aws, MovableClock()
        self.settings = create_resources(aws) | {"OUTBOUND_ALLOW": "127.0.0.1", "AWS_SECRET_ACCESS_KEY": "test"}
        # What the template gives only to some functions.
        self.settings |= {"ROOT_URL": "https://api.example/live", "HAS_SMTP": "no", "SMTP_URL": ""}
        self.calls, self.denied, self.messages = [], [], []
        # A test can put a function here to act, or to raise, just before an AWS call.
        self.before_call = lambda call: None
        self.runtime = WatchedRuntime(self, None)
        self.sent_to = set()

    def catalog(self, name="shop", **options):
        return WorldApi(self, create_key(self.runtime, name, **options))

    def invoke(self, function, event):
        module = import_module("functions." + functions()[function]["Handler"].removesuffix(".handler"))
        return module.handler.handle(event, WatchedRuntime(self, function))

    def writes_during(self, action):
        start = len(self.calls)
        action()
        return [call for call in self.calls[start:] if call.operation in WRITES]

    def rows(self, table):
        return [row for page in self.runtime.table(table).scan() for row in page]

    def assets(self):
        return list(self.runtime.bucket("ASSETS").keys())

    def take_changes(self):
        """The stream records that have not been taken yet, a batch for each table."""
        # From moto's own tables: after a cancelled transaction, a shard iterator reads records that were rolled back.
        tables, batches = dynamodb_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].tables, []
        with self.aws.lock:
            for shard in (table.stream_shard for table in tables.values() if table.stream_shard):
                if shard.items:
                    batches.append({"Records": msgspec.to_builtins([record.to_json() for record in shard.items])})
                    shard.items.clear()
        return batches

    def dispatch(self):
        while batches := self.take_changes():
            for batch in batches:
                self.invoke("DispatchChanges", batch)

    def ready_messages(self):
        # From moto's own queues, whose API looks at every message that was ever received.
        queues = sqs_backends[DEFAULT_ACCOUNT_ID]["us-east-1"].queues
        with self.aws.lock:
            while self.sent_to:
                name = self.sent_to.pop().rpartition("/")[2]
                for message in queues[name]._messages:
                    at = int(message.message_attributes["at"]["StringValue"])
                    self.messages.append(Queued(name, message.body, at))
                queues[name]._messages.clear()
        return [message for message in self.messages if message.at <= self.clock.now()]

    def deliver(self, message):
        """As SQS would: if the worker fails, the message comes back after its visibility timeout."""
        message.times_received += 1
        message.at = self.clock.now() + properties("AWS::SQS::Queue")[message.queue]["VisibilityTimeout"] * SECOND
        self.invoke(MAPPINGS[message.queue], queue_event(message.body, message.times_received))
        self.messages = [other for other in self.messages if other is not message]

    def step(self):
        """Dispatches, then runs one worker. False if there was nothing to run."""
        self.dispatch()
        if ready := self.ready_messages():
            self.deliver(ready[0])
        return bool(ready)

    def settle(self):
        for _ in range(2000):
            if not self.step():
                return
        raise AssertionError("the workers never rest")

    def advance(self, by):
        """Moves the clock, runs the scheduler, and lets the workers finish."""
        self.clock.advance(by)
        self.invoke("RunSchedule", {})
        self.settle()


class WorldApi(Api):
    def __init__(self, world, key):
        self.world, self.key = world, key

    def send(self, method, path, body, headers):
        full = BASE_PATH + urlsplit(path).path
        function = next(name for verb, pattern, name in ROUTES if verb == method and re.fullmatch(pattern, full))
        response = self.world.invoke(function, gateway_event(method, path, headers, body))
        return Answer(response["statusCode"], CaseInsensitiveDict(response["headers"]), response["body"])

    def upload(self, url, content):
        key = unquote(urlsplit(url).path).removeprefix("/").removeprefix("importsbucket/")
        self.world.aws.client("s3").put_object(Bucket="importsbucket", Key=key, Body=content)

    def eventually(self, check):
        self.world.settle()
        value = check()
        assert value, "the workers have finished, and it has not happened"
        return value
