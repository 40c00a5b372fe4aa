"""An MJPEG camera and a file server on loopback, for the tests of streams."""

import base64
import contextlib
import ssl
import subprocess
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer

import cv2

from benchmarks.rig import PASSWORD, USER, until
from tests.realtime.media import portrait

__all__ = ["PASSWORD", "USER", "mjpeg_camera", "until"]


class _MjpegCamera(BaseHTTPRequestHandler):
    def do_GET(self):
        expected = "Basic " + base64.b64encode(f"{USER}:{self.server.password}".encode()).decode()
        if self.headers["Authorization"] != expected:
            self.send_response(401)
            self.send_header("WWW-Authenticate", 'Basic realm="camera"')
            self.end_headers()
            return
        self.send_response(200)
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=picture")
        self.end_headers()
        with contextlib.suppress(OSError):
            for number in range(10_000):
                jpeg = cv2.imencode(".jpg", portrait(number))[1].tobytes()
                head = (
                    f"--picture\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                )
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(0.1)

    def log_message(self, *_):
        pass


class _Files(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        self.server.requests.append(self.path)


@contextlib.contextmanager
def _serving(handler, keys=None, **attributes):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        vars(server).update(attributes, handle_error=lambda *_: None)
        if keys:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(*keys)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def mjpeg_camera(password=PASSWORD, keys=None):
    """Gives the host and port of a camera that sends ten pictures a second."""
    return _serving(_MjpegCamera, keys, password=password)


@contextlib.contextmanager
def file_server(folder):
    """Gives its host and port, and the list of what was asked of it."""
    requests = []
    with _serving(partial(_Files, directory=folder), requests=requests) as host:
        yield host, requests


def certificate_for(name, folder):
    """A self-signed certificate for a name such as DNS:camera, and its key."""
    keys = [folder / f"{name.replace(':', '-')}.{kind}" for kind in ("pem", "key")]
    command = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2"]
    command.extend(["-subj", "/CN=camera", "-addext"])
    command += [f"subjectAltName={name}", "-out", keys[0], "-keyout", keys[1]]
    subprocess.run(command, check=True, capture_output=True)
    return keys
