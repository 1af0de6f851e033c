"""Starting the dashboard."""

import ipaddress
import os
import runpy
import socket
import sys
import threading
import time
import webbrowser
from argparse import Namespace

from ensemble_core.environment import HOSTED_FILE_MB, is_hosted
from ensemble_core.errors import InputError
from ensemble_core.paths import APP_ROOT

_USUAL_PORTS = range(8501, 8521)


def serve(args: Namespace) -> None:
    port = _free_port(args.host, args.port)
    if args.scheduler:
        from ensemble_core.engine.running.workers import start_workers

        start_workers(scheduler=args.scheduler)[0].close()  # a wrong address is reported here, not on a page
    chosen = {"HOSTED": "1" if args.hosted else None, "WORKERS": args.workers, "SCHEDULER": args.scheduler}
    os.environ.update({f"ENSEMBLE_LAB_{name}": str(value) for name, value in chosen.items() if value is not None})
    flags = [f"--server.address={args.host}", f"--server.port={port}", "--server.headless=true"]
    flags.append("--logger.hideWelcomeMessage=true")
    hosted = is_hosted()
    if hosted:
        flags += [f"--server.maxUploadSize={HOSTED_FILE_MB}", "--server.disconnectedSessionTTL=30"]
    if (hosted or not _is_loopback(args.host)) and "STREAMLIT_SERVER_ALLOWED_HOSTS" not in os.environ:
        flags.append("--server.allowedHosts=*")
    if not hosted and not _is_loopback(args.host):
        print(
            "There is no login: anyone who reaches this address can use it. For strangers, add --hosted.",
            file=sys.stderr,
        )
    reach = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(args.host, args.host)
    threading.Thread(target=_announce, args=(reach, port, not (args.no_browser or hosted)), daemon=True).start()
    sys.argv = ["streamlit", "run", str(APP_ROOT / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _free_port(host: str, wanted: int | None) -> int:
    reason = ""
    for port in _USUAL_PORTS if wanted is None else [wanted]:
        try:
            with socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
                return int(probe.getsockname()[1])
        except (OSError, OverflowError) as error:
            code = getattr(error, "errno", None) or 0
            reason = os.strerror(code) if code > 0 else "Not valid"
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
