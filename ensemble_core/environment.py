"""What the launcher and the dashboard must agree on."""

import ipaddress
import os

HOSTED_FILE_MB = 20
HOSTED_VISITOR_MB = 200
HOSTED_STUDY_MB = 250
"""More than a visitor may hold, so that whatever is saved in a demo reopens there, however little it compresses."""


def is_hosted() -> bool:
    """Whether this is a public demo, with limits."""
    return os.environ.get("ENSEMBLE_LAB_HOSTED", "0").lower() not in ("", "0", "false")


def is_loopback(host: str) -> bool:
    """Whether only this computer can reach this address or name."""
    try:
        return ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"
