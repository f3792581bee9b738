"""`make deploy`, against an account whose answers are given here."""

import boto3
import pytest
from botocore.stub import Stubber

from scripts import deploy
from tests.support.template import ROOT, properties, template

DEMAND = deploy.demand_of(template())
LOWEST = ["WorkerConcurrency=2", "ImportConcurrency=2"]


class Account:
    def __init__(self):
        self.region_name = "eu-west-1"
        self.clients = {name: boto3.client(name, self.region_name) for name in ("lambda", "cloudformation")}
        self.functions, self.stacks = (Stubber(client) for client in self.clients.values())
        self.functions.activate()
        self.stacks.activate()

    def session(self, **options):
        self.opened_with = options
        return self

    def client(self, service):
        return self.clients[service]

    def has(self, quota, stack="catalog-sync", **deployed):
        limits = {"ConcurrentExecutions": 1000, "UnreservedConcurrentExecutions": quota}
        self.functions.add_response("get_account_settings", {"AccountLimit": limits})
        if not deployed:
            self.stacks.add_client_error("describe_stacks", "ValidationError", f"Stack with id {stack} does not exist")
            return
        parameters = [{"ParameterKey": name, "ParameterValue": str(value)} for name, value in deployed.items()]
        found = {"StackName": stack, "CreationTime": 0, "StackStatus": "CREATE_COMPLETE", "Parameters": parameters}
        self.stacks.add_response("describe_stacks", {"Stacks": [found]}, {"StackName": stack})


@pytest.fixture
def account(monkeypatch):
    account = Account()
    monkeypatch.setattr(deploy.boto3, "Session", account.session)
    monkeypatch.chdir(ROOT)
    return account


def overrides(arguments):
    return arguments[arguments.index("--parameter-overrides") + 1 :]


def test_the_workers_of_every_queue_can_be_lowered_to_the_fewest():
    allowed = [deploy.FEWEST_WORKERS, *({"Ref": name} for name in DEMAND.queues)]
    for name, mapping in properties("AWS::Lambda::EventSourceMapping").items():
        if "StartingPosition" not in mapping:
            assert mapping["ScalingConfig"]["MaximumConcurrency"] in allowed, name
    assert {template()["Parameters"][name]["MinValue"] for name in DEMAND.queues} == {deploy.FEWEST_WORKERS}


def test_a_usual_account_deploys_as_asked(account, capsys):
    account.has(1000)
    arguments = ["--parameter-overrides", "Architecture=x86_64", "--region", "eu-west-1", "--profile=shop"]
    assert deploy.sam_arguments(arguments) == arguments
    assert account.opened_with == {"profile_name": "shop", "region_name": "eu-west-1"}
    assert capsys.readouterr().out == "This account can run 1000 functions at once in eu-west-1.\n"


def test_a_new_account_gets_the_fewest_workers_and_is_told_of_the_quota(account, capsys):
    account.has(10)
    arguments = deploy.sam_arguments(["--parameter-overrides", "AlarmEmail=a@example.com", "--region", "eu-west-1"])
    assert arguments == ["--region", "eu-west-1", "--parameter-overrides", *LOWEST, "AlarmEmail=a@example.com"]
    assert "Service Quotas" in capsys.readouterr().out


def test_the_workers_get_as_much_as_fits_in_three_quarters(account, capsys):
    account.has(60)
    values = DEMAND.defaults | {n: int(v) for n, v in (word.split("=") for word in overrides(deploy.sam_arguments([])))}
    assert 45 - max(DEMAND.queues.values()) < DEMAND.total(values) <= 45
    assert "Service Quotas" not in capsys.readouterr().out


@pytest.mark.parametrize("choice", ["WorkerConcurrency=30", "ParameterKey=WorkerConcurrency,ParameterValue=30"])
def test_the_users_own_value_stays(account, choice):
    account.has(10)
    assert overrides(deploy.sam_arguments(["--parameter-overrides", choice])) == ["ImportConcurrency=2", choice]


def test_an_upgrade_starts_from_the_deployed_values(account, capsys):
    account.has(1000, WorkerConcurrency=2, ImportConcurrency=8, Architecture="arm64")
    assert deploy.sam_arguments([]) == []
    assert capsys.readouterr().out.endswith("more workers: --parameter-overrides WorkerConcurrency=25\n")
    account.has(200, "other", WorkerConcurrency=500)
    (lowered,) = overrides(deploy.sam_arguments(["--stack-name", "other"]))
    assert 25 < int(lowered.removeprefix("WorkerConcurrency=")) < 50


@pytest.mark.parametrize(
    "saved", ["'OutboundAllow=\"a,b\"'", "['OutboundAllow=\"a,b\"']", "{OutboundAllow = ['a', 'b']}"]
)
def test_what_the_configuration_says_is_kept(account, tmp_path, saved):
    file = tmp_path / "sam.toml"
    file.write_text(f"[live.deploy.parameters]\nstack_name='live'\nregion='eu-north-1'\nparameter_overrides={saved}")
    account.has(10, "live", Architecture="arm64")
    arguments = deploy.sam_arguments(["--config-file", str(file), "--config-env", "live"])
    assert overrides(arguments) == [*LOWEST, 'OutboundAllow="a,b"']
    assert account.opened_with["region_name"] == "eu-north-1"


def test_a_deployer_who_may_not_read_the_quota_is_told_and_goes_on(account, capsys):
    account.functions.add_client_error("get_account_settings", "AccessDeniedException")
    assert deploy.sam_arguments(["--guided"]) == ["--guided"]
    assert "could not be checked" in capsys.readouterr().out
