"""The local stack's emulator, but its functions run on Python 3.13, with no package besides their layer."""

import os
import sys

from ministack.core import iam_actions
from ministack.services import lambda_svc

from catalog_sync.local.emulator import main

_action_of = iam_actions.extract_iam_action


def action_as_on_aws(*request):
    """ministack asks for sqs:SendMessageBatch, which IAM does not have: sqs:SendMessage covers a batch."""
    action = _action_of(*request)
    return "sqs:SendMessage" if action == "sqs:SendMessageBatch" else action


def as_if_over_tls(app):
    """The buckets' policies refuse plain HTTP."""

    async def forward(scope, receive, send):
        if scope["type"] == "http" and not scope["path"].startswith("/api/"):
            scope = scope | {"headers": [*scope["headers"], (b"x-forwarded-proto", b"https")]}
        await app(scope, receive, send)

    return forward


def count_every_invocation():
    """ministack logs every invocation, but has metrics only of direct ones."""
    log = lambda_svc._emit_lambda_logs

    def log_and_count(function, request_id, text, failed, milliseconds, **options):
        log(function, request_id, text, failed, milliseconds, **options)
        lambda_svc._emit_lambda_metrics(function["config"]["FunctionName"], milliseconds, failed, False)

    lambda_svc._emit_lambda_logs = log_and_count


if __name__ == "__main__":
    # ministack starts each function with this interpreter and environment.
    sys.executable = os.environ["LAMBDA_PYTHON"]
    del os.environ["PYTHONPATH"]
    iam_actions.extract_iam_action = action_as_on_aws
    count_every_invocation()
    main(as_if_over_tls)
