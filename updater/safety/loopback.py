"""Servers on this machine. What is meant for one must not go to a proxy."""

import ipaddress
import re
from collections.abc import Mapping
from urllib.parse import urlsplit

# Programs differ in which of these spellings they understand.
_USUAL_HOSTS = ("localhost", ".localhost", "127.0.0.1", "127.0.0.0/8", "0.0.0.0", "::1", "[::1]")
_OTHER_HOST = re.compile(r"://(127\.[\d.]+)")

_EVERY_INTERFACE = re.compile(r"(?i)^(https?://)?(?:(\[[0:]+\]|::$)|0(?:\.0){0,3}|(?=:\d))(?=$|:\d|/)")


def dialable(address: str) -> str:
    """0.0.0.0, `::` and a bare port say where a server listens. Windows cannot connect to them."""
    return _EVERY_INTERFACE.sub(lambda found: (found[1] or "") + ("[::1]" if found[2] else "127.0.0.1"), address)


def is_loopback(address: str) -> bool:
    """For a URL, with or without its scheme. Local servers often give theirs as 0.0.0.0."""
    address = dialable(address)
    try:
        host = urlsplit(address if "://" in address else f"//{address}").hostname or ""
        if host.rstrip(".").rpartition(".")[2] == "localhost":
            return True
        number = ipaddress.ip_address(host)
    except ValueError:
        return False
    return number.is_loopback


def no_proxy(environment: Mapping[str, str]) -> dict[str, str]:
    """The variables that keep another program off its proxy for these servers, wherever it finds their address."""
    own = f"{environment.get('no_proxy', '')},{environment.get('NO_PROXY', '')}".split(",")
    named = _OTHER_HOST.findall(" ".join(environment.values()))
    hosts = dict.fromkeys(filter(None, map(str.strip, [*own, *_USUAL_HOSTS, *named])))
    return dict.fromkeys(("no_proxy", "NO_PROXY"), "*" if "*" in hosts else ",".join(hosts))
