"""The guard's rules, with no socket."""

import pytest

from catalog_core.outbound.guard import Allowed

NOT_PUBLIC = """
    127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.169.254 100.64.0.1 192.0.0.192 198.18.0.1 224.0.0.1
    240.0.0.1 255.255.255.255 ::1 :: fe80::1 fec0::1 fd00:ec2::254 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1
    2002:a00:1:: 2001::1 2001:db8::1 not-an-address
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_public_leaves_out(address):
    assert not Allowed.parse("public").may_connect("cdn.example", address)


@pytest.mark.parametrize("address", ["8.8.8.8", "2606:4700::1111", "::ffff:8.8.8.8"])
def test_public_includes(address):
    assert Allowed.parse("public").may_connect("cdn.example", address)
    assert not Allowed.parse("10.0.0.0/8").may_connect(address, address)


def test_listed_names_and_networks():
    allowed = Allowed.parse("Files.Internal, 10.1.0.0/16,127.0.0.1,[::1]")
    assert allowed.may_connect("files.internal.", "192.168.0.9")
    assert [allowed.may_connect(host, host) for host in ("10.1.2.3", "10.2.0.1", "127.0.0.2")] == [True, False, False]
    assert [allowed.lists(host) for host in ("files.internal", "127.0.0.1", "::1", "10.1.2.3")] == [
        True,
        True,
        True,
        False,
    ]


def test_without_public_an_unlisted_name_is_not_looked_up():
    allowed = Allowed.parse("files.internal,10.0.0.0/8")
    names = ("files.internal", "x.files.internal", "public", "localhost")
    assert [allowed.may_look_up(name) for name in names] == [True, False, False, False]
    assert not Allowed.parse("public").may_connect("public", "10.0.0.1")


@pytest.mark.parametrize("setting", ["https://a.example", "10.0.0.0/99", "a.example:8080", "300.1.1.1", "*"])
def test_a_mistyped_setting_is_refused(setting):
    with pytest.raises(ValueError, match="is not 'public'"):
        Allowed.parse(setting)
