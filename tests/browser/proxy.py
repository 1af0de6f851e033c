"""A real nginx with HTTPS, on loopback, in front of a dashboard."""

import contextlib
import os
import shutil
import socket
import subprocess
import time

from dashboard import free_port

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:PORT ssl;
    ssl_certificate certificate.pem;
    ssl_certificate_key key.pem;
    client_max_body_size 250m;
    location / {
      proxy_pass DASHBOARD;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection "upgrade";
      proxy_read_timeout 1h;
    }
  }
}
"""


@contextlib.contextmanager
def behind_nginx(folder, url):
    """Gives the proxy's address. It adds no X-Forwarded header, which makes it the hardest kind to notice."""
    folder.mkdir()
    port = free_port()
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out certificate.pem"
    subprocess.run(certify.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(_CONFIGURATION.replace("PORT", str(port)).replace("DASHBOARD", url))
    process = subprocess.Popen([NGINX, "-p", folder, "-c", folder / "nginx.conf", "-e", "stderr"])
    try:
        for _ in range(300):
            assert process.poll() is None
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port), 1):
                break
            time.sleep(0.1)
        yield f"https://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.wait(20)
