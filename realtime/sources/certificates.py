"""Whom to trust over TLS. PyAV's wheels look for certificates where most systems have none."""

import atexit
import os
import socket
import ssl
import tempfile
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from foveate.config.errors import UsageError

PORTS = {"https": 443, "rtsps": 322, "rtmps": 443}
# Debian, Fedora, openSUSE, and macOS with Alpine: a Python that was built elsewhere knows none.
BUNDLES = (
    "/etc/ssl/certs/ca-certificates.crt",
    "/etc/pki/tls/certs/ca-bundle.crt",
    "/etc/ssl/ca-bundle.pem",
    "/etc/ssl/cert.pem",
)


@cache
def _exported_store() -> str:
    """Windows keeps its certificates in no file."""
    certificates = ssl.create_default_context().get_ca_certs(binary_form=True)
    with tempfile.NamedTemporaryFile("w", suffix=".pem", delete=False) as file:
        file.writelines(map(ssl.DER_cert_to_PEM_cert, certificates))
    atexit.register(os.remove, file.name)
    return file.name


def system_bundle() -> str:
    """The file of `SSL_CERT_FILE` if that is set, and otherwise the system's."""
    known = (ssl.get_default_verify_paths().cafile, *BUNDLES)
    return next((each for each in known if each and Path(each).is_file()), "") or _exported_store()


class Trust:
    """The certificates for one URL: those of the system, or else the file `own`."""

    def __init__(self, url: str, own: str | None, timeout: float) -> None:
        self._url, self._timeout = url, timeout
        self._own = str(Path(own).expanduser().absolute()) if own else None
        if self._own:
            try:
                _context(self._own)
            except OSError as error:
                why = "it is no PEM file" if isinstance(error, ssl.SSLError) else error.strerror
                raise UsageError(f"live.certificate: cannot read {own}: {why}") from None

    def options(self) -> dict[str, str]:
        """For FFmpeg. They also hold where an http:// URL leads on to an https:// one."""
        options = {"tls_verify": "1", "ca_file": self._own or system_bundle()}
        if self._own and (name := self._name_in(self._own)):
            options["verifyhost"] = name
        return options

    def rejection(self) -> str | None:
        """Why the server is not trusted, if it is not: FFmpeg says only "Input/output error"."""
        try:
            self._greet(_context(self._own or system_bundle()))
        except ssl.SSLCertVerificationError as error:
            if self._own and self._name_in(self._own):
                return None
            why = str(error.verify_message).rstrip(".")
            return f"its certificate is not trusted ({why}); live.certificate takes a camera's own"
        except (OSError, ValueError):
            pass
        return None

    def _name_in(self, own: str) -> str | None:
        """A camera's certificate seldom names its address. If it is the very one that is trusted,
        any name that it does give is good."""
        context = _context(own)
        context.check_hostname = False
        try:
            whole, fields = self._greet(context)
        except (OSError, ValueError):
            return None
        if _squeezed(ssl.DER_cert_to_PEM_cert(whole).encode()) not in _squeezed(
            Path(own).read_bytes()
        ):
            return None
        names = [name for kind, name in fields.get("subjectAltName", ()) if kind in _NAMES]
        names += [name for part in fields["subject"] for key, name in part if key == "commonName"]
        return names[0] if names else None

    def _greet(self, context: ssl.SSLContext) -> tuple[bytes, Any]:
        """The server's certificate, whole and as fields. Of the URL, only the host is sent."""
        parts = urlsplit(self._url)
        if parts.scheme not in PORTS:
            raise ValueError(parts.scheme)
        address = parts.hostname, parts.port or PORTS[parts.scheme]
        with (
            socket.create_connection(address, self._timeout) as plain,
            context.wrap_socket(plain, server_hostname=parts.hostname) as line,
        ):
            return line.getpeercert(binary_form=True) or b"", line.getpeercert()


_NAMES = ("DNS", "IP Address")


def _squeezed(text: bytes) -> bytes:
    return b"".join(text.split())


def _context(bundle: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    context.load_verify_locations(bundle)
    return context
