"""Which hosts and addresses an outbound request may reach: the deployment's OutboundAllow, as pure rules."""

import re
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from catalog_core.base.urls import host_of

Address = IPv4Address | IPv6Address

_NAME = re.compile(r"([a-z0-9_-]+\.)*[a-z_][a-z0-9_-]*")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Some releases of Python call parts of these global. The IPv6 ones can wrap a private IPv4 address.
_NOT_PUBLIC = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20")))


class Allowed(NamedTuple):
    public: bool
    names: frozenset[str]
    networks: tuple[IPv4Network | IPv6Network, ...]

    @classmethod
    def parse(cls, setting: str) -> "Allowed":
        names, networks = set(), []
        for entry in setting.lower().replace(",", " ").split():
            try:
                networks.append(ip_network(entry.strip("[]"), strict=False))
            except ValueError:
                if not _NAME.fullmatch(entry.rstrip(".")):
                    raise ValueError(f"'{entry}' is not 'public', a host name, an address or a network") from None
                names.add(entry.rstrip("."))
        return cls("public" in names, frozenset(names - {"public"}), tuple(networks))

    def may_look_up(self, host: str) -> bool:
        """Asked before DNS, since a look-up alone can carry data out."""
        return self.public or _plain(host) in self.names or _address(host) is not None

    def may_connect(self, host: str, address: str) -> bool:
        if _plain(host) in self.names:
            return True
        found = _address(address)
        return found is not None and (any(found in net for net in self.networks) or (self.public and is_public(found)))

    def lists(self, host: str) -> bool:
        """By name or exact address, not as part of a network."""
        found = _address(host)
        return _plain(host) in self.names or (found is not None and ip_network(found) in self.networks)


def origin_of(url: str) -> str:
    """The scheme, host and port of a URL as `parse_http_url` gives it."""
    return f"{url.partition(':')[0]}://{host_of(url)}"


def is_public(address: Address) -> bool:
    routable = address.is_global and not address.is_multicast and (address.version == 4 or address in _GLOBAL_UNICAST)
    return routable and not any(address in network for network in _NOT_PUBLIC)


def _plain(host: str) -> str:
    return host.lower().strip("[]").rstrip(".")


def _address(host: str) -> Address | None:
    try:
        address = ip_address(_plain(host))
    except ValueError:
        return None
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
