"""Starting the dashboard."""

import errno
import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from argparse import Namespace

from ensemble_core.environment import HOSTED_STUDY_MB, is_hosted, is_loopback
from ensemble_core.errors import InputError
from ensemble_core.paths import APP_ROOT

_USUAL_PORTS = range(8501, 8521)
_IN_USE, _FORBIDDEN = "the port is already in use", "the port is reserved"
_REASONS = {errno.EADDRINUSE: _IN_USE, 10048: _IN_USE, errno.EACCES: _FORBIDDEN, 10013: _FORBIDDEN}
"""Windows has numbers of its own, for which `os.strerror` knows no words."""


def serve(args: Namespace) -> None:
    """Run Streamlit in this process, until it is stopped."""
    port = _free_port(args.host, args.port)
    if args.scheduler:
        from ensemble_core.engine.running.workers import start_workers

        start_workers(scheduler=args.scheduler)[0].close()  # a wrong address is reported here, not on a page
    chosen = {"HOSTED": "1" if args.hosted else None, "WORKERS": args.workers, "SCHEDULER": args.scheduler}
    os.environ.update({f"ENSEMBLE_LAB_{name}": str(value) for name, value in chosen.items() if value is not None})
    if not is_hosted() and not is_loopback(args.host):
        print(
            "There is no login: anyone who reaches this address can use it. Each browser sees only its own work, "
            "and no study is kept on disk. To set limits for strangers, add --hosted.",
            file=sys.stderr,
        )
    reach = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(args.host, args.host)
    browse = not (args.no_browser or is_hosted())
    threading.Thread(target=_announce, args=(reach, port, browse), daemon=True).start()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *_flags(args.host, port)]
    runpy.run_module("streamlit", run_name="__main__")


def _flags(host: str, port: int) -> list[str]:
    flags = [f"--server.address={host}", f"--server.port={port}", "--server.headless=true"]
    flags.append("--logger.hideWelcomeMessage=true")
    if is_hosted():
        flags += [f"--server.maxUploadSize={HOSTED_STUDY_MB}", "--server.disconnectedSessionTTL=30"]
    if (is_hosted() or not is_loopback(host)) and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        flags.append("--server.allowedHosts=*")
    return flags


def _free_port(host: str, wanted: int | None) -> int:
    reason = ""
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                return int(probe.getsockname()[1])
        except OverflowError:
            reason = "a port is a number from 0 to 65535"
        except OSError as error:
            reason = _REASONS.get(error.errno or 0, "the address is not one of this computer's")
    raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Choose another with --port, or check --host.")


def _announce(host: str, port: int, browse: bool) -> None:
    for _ in range(600):
        try:
            socket.create_connection((host, port), 1).close()
            break
        except OSError:
            time.sleep(0.1)
    url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    print(f"Ensemble Lab is at {url}  (Ctrl-C stops it)", file=sys.stderr)
    if browse:
        webbrowser.open(url)
