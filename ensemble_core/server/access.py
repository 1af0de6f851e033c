"""Telling the computer's own user from everybody else. Whoever is in doubt counts as somebody else."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from ensemble_core.environment import is_loopback

_PROXY_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via")


class Listening(NamedTuple):
    """How the web server was set up."""

    address: str | None
    """None stands for every address of the computer."""
    port: int
    hosts: Sequence[str]
    """The names that it answers to. A star stands for any."""
    other_origins: bool
    """Pages from elsewhere may connect, which is how some proxies are let in."""

    @property
    def is_private(self) -> bool:
        """Nothing was set up to let another computer in."""
        names = [self.address or "*", *self.hosts]
        return all(map(is_loopback, names)) and not self.other_origins


def is_own_user(listening: Listening, headers: Mapping[str, str], page_url: str | None) -> bool:
    """Whether a browser came straight to a private server. A proxy's requests come from this computer too,
    but it adds headers, or the browser has another address in its bar."""
    headers = {name.lower(): value for name, value in headers.items()}
    if not listening.is_private or any(name.startswith(_PROXY_HEADERS) for name in headers):
        return False
    urls = (f"http://{headers.get('host', '')}", headers.get("origin", ""), page_url or "")
    return all(_is_direct(url, listening.port) for url in urls)


def _is_direct(url: str, port: int) -> bool:
    try:
        parts = urlsplit(url)
        usual_port = 443 if parts.scheme == "https" else 80
        return is_loopback(parts.hostname or "") and (parts.port or usual_port) == port
    except ValueError:
        return False
