"""Logs and metrics. Nothing here is ever given a key, a secret or a URL."""

from collections.abc import Mapping

from aws_lambda_powertools import Logger
from aws_lambda_powertools.metrics import EphemeralMetrics, MetricUnit

logger = Logger()


def count(subject: str, tallies: Mapping[str, int]) -> None:
    """Adds to CloudWatch metrics: ("Items", {"created": 2}) adds 2 to ItemsCreated."""
    if any(tallies.values()):
        metrics = EphemeralMetrics(namespace="CatalogSync")
        for name, value in tallies.items():
            if value:
                metrics.add_metric(subject + name.capitalize(), MetricUnit.Count, value)
        metrics.flush_metrics()
