"""Streams, from a real RTSP server and an MJPEG camera; and that no password gets out."""

import contextlib
import itertools
import shutil
import signal
import socket
import time
import traceback

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rig import PASSWORD, STARTING, USER, RtspServer, command, until
from foveate.config import Settings, load_settings
from foveate.config.errors import FoveateError
from foveate.realtime.sources.address import public
from foveate.realtime.sources.opening import open_source
from tests.conftest import need
from tests.realtime.media import clip, foveate, read_lines, write_picture, write_video
from tests.realtime.servers import certificate_for, file_server, mjpeg_camera


@pytest.fixture
def server(tmp_path):
    need(shutil.which("mediamtx") and shutil.which("ffmpeg"), "mediamtx and ffmpeg")
    options = {"g": "25", "bf": "0", "preset": "veryfast", "crf": "20"}
    server = RtspServer(tmp_path, write_video(tmp_path / "room.mp4", clip(200), options=options))
    try:
        server.start()
        yield server
    finally:
        server.kill()


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("rtsp://admin:hunter2@cam.example:554/live", "rtsp://cam.example:554"),
        ("rtsp://admin:hun@t/e#r?2@cam.example/live", "rtsp://cam.example"),
        ("rtsp://admin:123/abc@10.0.0.9/live", "rtsp://10.0.0.9"),
        ("rtsp://admin:a?b=c@10.0.0.9/live", "rtsp://10.0.0.9"),
        ("rtsp://me@home:hunter2@cam.example/", "rtsp://cam.example"),
        ("rtsp:/admin:hunter2@cam.example/live", "rtsp://cam.example"),
        ("admin:hunter2@cam.example/live", "cam.example"),
        ("http://hunter2@cam/", "http://cam"),
        ("http://cam/?usr=a&pwd=P@ssw0rd", "http://cam"),
        ("http://cam:81/video?loginpas=P@ssw0rd&n=1", "http://cam:81"),
        ("http://a:b@cam:81?pwd=P@ssw0rd.x", "http://cam:81"),
        ("rtsp://a:b@10.0.0.9/login/P@ssw0rd", "rtsp://10.0.0.9"),
        ("rtsp://[fe80::1]:554/user=a_password=hunter2", "rtsp://[fe80::1]:554"),
        ("rtsp://admin:a@b.c/d@10.0.0.9/", "rtsp://…"),
        ("rtsp://admin:hunter2", "rtsp://…"),
    ],
)
def test_a_url_is_shown_as_its_scheme_host_and_port(url, shown):
    assert public(url) == shown


@given(
    st.text("Zz9@/#?:&=!% ", min_size=1, max_size=9),
    st.sampled_from(["u:{}@H/v", "H/v?p={}", "u:x@H/v?a=1&p={}", "H/p={}", "u:{0}@H/v?p={0}"]),
)
def test_no_part_of_a_password_is_shown_wherever_it_stands(password, form):
    url = "rtsp://" + form.replace("H", "10.0.0.7:554").format(password)
    assert public(url) in ("rtsp://10.0.0.7:554", "rtsp://…")


@pytest.mark.parametrize(
    "arguments",
    [
        "process URL",
        "measure URL",
        "explain URL --out a.png",
        "URL",
        "live 0 URL",
        "live --config URL",
        "live --no-window --osc=URL",
        "live --no-window --seconds URL",
        "live --no-window BARE",
    ],
)
def test_a_url_in_the_wrong_place_is_refused_without_its_password(arguments, capfd):
    bare = "admin:hunter2@127.0.0.1:9/v?pwd=hunter2"
    assert foveate(*arguments.replace("URL", f"rtsp://{bare}").replace("BARE", bare).split())
    said = "".join(capfd.readouterr())
    assert said and "hunter2" not in said


def test_tracking_is_back_within_three_seconds_of_a_killed_or_frozen_servers_return(
    server, tmp_path
):
    lines, stats, log = tmp_path / "out.jsonl", tmp_path / "stats.json", tmp_path / "log"

    def faces_seen():
        return lines.read_bytes().count(b'"landmarks"') if lines.exists() else 0

    def tracking_returns():
        before = faces_seen()
        until(lambda: faces_seen() > before, seconds=3)

    arguments = ["--no-window", "--jsonl", lines, "--csv", tmp_path / "out.csv", "--stats", stats]
    with log.open("w") as errors, command("live", server.url, *arguments, stderr=errors) as process:
        until(faces_seen, seconds=STARTING)
        server.kill()
        until(lambda: "cannot open" in log.read_text())
        server.start()
        tracking_returns()

        server.process.send_signal(signal.SIGSTOP)
        complaints = log.read_text().count("trying again")
        until(lambda: log.read_text().count("trying again") > complaints)
        time.sleep(1)
        server.process.send_signal(signal.SIGCONT)
        tracking_returns()

        server.process.send_signal(signal.SIGSTOP)
        process.terminate()
        assert process.wait(10) == 130

    assert read_lines(stats)[0]["reconnects"] == 2
    results = read_lines(lines)
    assert {line["source"] for line in results} == {server.shown}
    assert all(a["time"] <= b["time"] for a, b in itertools.pairwise(results))
    for written in (lines, stats, log, tmp_path / "out.csv"):
        assert "s3cr" not in written.read_text()


def test_a_wrong_password_is_named_as_the_cause_and_not_shown(server):
    url = server.url.replace(PASSWORD, "hunter2")
    with command("live", url, "--no-window") as process:
        message = process.stderr.read()
        assert process.wait() == 1
    assert message == f"foveate: {server.shown} refuses the user name or the password\n"


def test_an_error_holds_no_password_even_in_its_chain():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"rtsp://{USER}:{PASSWORD}@127.0.0.1:{deaf.getsockname()[1]}/room"
        with pytest.raises(FoveateError, match="refused") as raised:
            open_source(url, Settings())
    assert raised.value.__context__ is None
    assert "s3cr" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("password", ["plain", PASSWORD, "a/b#c?d e"])
def test_an_mjpeg_camera_gives_frames_at_their_true_times(password):
    with mjpeg_camera(password) as host:
        source = open_source(f"http://{USER}:{password}@{host}/video", Settings())
        with contextlib.closing(source):
            frames = list(itertools.islice(source, 12))
    assert {(each.source, each.image.shape) for each in frames} == {
        (f"http://{host}", (240, 320, 3))
    }
    assert frames[-1].time > 0.55, "at FFmpeg's made-up rate, it would be 0.44"


def test_a_password_in_the_query_reaches_the_camera_and_no_output(tmp_path, capfd):
    write_video(tmp_path / "a.mkv", clip(10))
    with file_server(tmp_path) as (host, requests):
        url = f"http://{host}/a.mkv?pwd=P@ssw0rd&loginpas=hunter2"
        assert foveate("live", url, "--no-window", "--jsonl", "-") == 0
    out, said = capfd.readouterr()
    assert requests[0] == "/a.mkv?pwd=P@ssw0rd&loginpas=hunter2"
    assert f'"source":"http://{host}","frame":0' in out
    assert "ssw0rd" not in out + said and "hunter2" not in out + said


@pytest.mark.parametrize("name", ["snapshot.jpg", "snapshot.cgi", "snapshot.png"])
def test_a_url_that_gives_one_picture_is_analysed_and_says_so_or_is_asked_again(
    tmp_path, capfd, name
):
    write_picture(tmp_path / ("a.png" if "png" in name else "a.jpg")).rename(tmp_path / name)
    lines = tmp_path / "a.jsonl"
    with file_server(tmp_path) as (host, _):
        url = f"http://{host}/{name}"
        assert foveate("live", url, "--no-window", "--jsonl", lines) == 1
        with contextlib.closing(open_source(url, Settings(), loop=True)) as source:
            assert [frame.number for frame in itertools.islice(source, 3)] == [0, 1, 2]
    assert "gave a single picture" in capfd.readouterr().err
    assert [len(line["faces"]) for line in read_lines(lines)] == [1]


@pytest.fixture(params=["https", "rtsps"])
def secure(request, tmp_path):
    """Starts a camera whose certificate is its own and has a name; gives its URL and that file."""
    need(shutil.which("openssl"), "openssl")
    with contextlib.ExitStack() as stack:

        def start(name):
            keys = certificate_for(name, tmp_path)
            if request.param == "https":
                host = stack.enter_context(mjpeg_camera(keys=keys))
                return f"https://{USER}:{PASSWORD}@{host}/video", keys[0]
            need(shutil.which("mediamtx") and shutil.which("ffmpeg"), "mediamtx and ffmpeg")
            video = write_video(tmp_path / "room.mp4", clip(50), options={"g": "5", "bf": "0"})
            server = RtspServer(tmp_path, video, keys)
            stack.callback(server.kill)
            server.start()
            return server.url, keys[0]

        yield start


def first_frame(url, *sets):
    with contextlib.closing(open_source(url, load_settings(sets=sets))) as source:
        return next(iter(source))


def test_tls_is_verified_against_the_systems_certificates(secure, monkeypatch):
    url, certificate = secure("IP:127.0.0.1")
    with pytest.raises(FoveateError, match=r"not trusted \(self.signed.*live\.certificate"):
        first_frame(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert first_frame(url).image.shape == (240, 320, 3)


def test_a_cameras_own_certificate_is_trusted_whatever_name_it_has_and_no_other_is(
    secure, tmp_path, monkeypatch
):
    url, certificate = secure("DNS:ipcamera")
    assert first_frame(url, f"live.certificate={certificate}").image.shape == (240, 320, 3)
    other, _ = certificate_for("IP:127.0.0.1", tmp_path)
    with pytest.raises(FoveateError, match="not trusted"):
        first_frame(url, f"live.certificate={other}")
    with pytest.raises(FoveateError, match=r"live\.certificate: cannot read"):
        first_frame(url, "live.certificate=nowhere.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    with pytest.raises(FoveateError, match=r"not trusted .*mismatch"):
        first_frame(url)
