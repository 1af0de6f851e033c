"""What the launcher and the dashboard must agree on."""

import os

HOSTED_FILE_MB = 20


def is_hosted() -> bool:
    return os.environ.get("ENSEMBLE_LAB_HOSTED", "0").lower() not in ("", "0", "false")
