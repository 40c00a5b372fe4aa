"""`foveate process` as real processes: on several workers, and stopped in the middle."""

import signal
import subprocess
import sys
from contextlib import contextmanager

import pandas as pd
import psutil
import pytest

from benchmarks.rig import COMMAND
from foveate.realtime.sources.video import VideoFile
from tests.realtime.media import clip, contents, foveate, read_lines, write_picture, write_video
from tests.realtime.servers import until

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and resource limits")


@contextmanager
def started(*arguments, **more):
    with subprocess.Popen(
        [*COMMAND, *map(str, arguments)], stderr=subprocess.PIPE, **more
    ) as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture(scope="module")
def batch(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    write_video(folder / "a/long.mp4", clip(400), sound="aac", options={"preset": "ultrafast"})
    write_video(folder / "a/short.mp4", clip(10))
    (folder / "b").mkdir()
    (folder / "b/bad.mp4").write_bytes(b"no video")
    write_picture(folder / "b/face.png")
    return folder


def everything(batch, folder):
    outputs = ["--jsonl", folder / "all.jsonl", "--csv", folder / "all.csv"]
    return ["process", batch, *outputs, "--video", folder, "--plot", folder]


@pytest.fixture(scope="module")
def expected(batch, tmp_path_factory):
    folder = tmp_path_factory.mktemp("one job")
    assert foveate(*everything(batch, folder)) == 1
    return contents(folder)


def kill_the_writer(processes):
    """Kill whichever worker has the long video open, once it is under way."""

    def writer():
        for process in processes():
            try:
                if any("long.mp4.annotated.partial" in each.path for each in process.open_files()):
                    return process
            except psutil.NoSuchProcess:
                continue

    until(writer, 240).kill()


@pytest.mark.parametrize("kill", [False, True])
def test_two_jobs_give_the_same_files_as_one(kill, batch, expected, tmp_path):
    with started(*everything(batch, tmp_path), "--jobs", 2) as process:
        if kill:
            kill_the_writer(psutil.Process(process.pid).children)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 1
    assert contents(tmp_path) == expected


def test_two_jobs_give_the_same_folder_of_results_as_one(batch, tmp_path):
    for jobs in (1, 2):
        out = tmp_path / str(jobs)
        foveate("process", batch, "--out", out, "--csv", out / "all.csv", "--jobs", jobs)
    assert contents(tmp_path / "1") == contents(tmp_path / "2")
    assert len(pd.read_csv(tmp_path / "2/all.csv").groupby(["source", "frame"])) == 411


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    from distributed import LocalCluster

    scratch = tmp_path_factory.mktemp("dask")
    shape = {"n_workers": 0, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**shape) as scheduler:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
        command += ["--nthreads", "1", "--no-nanny", "--no-dashboard", "--host", "127.0.0.1"]
        command += ["--dashboard-address", "127.0.0.1:0"]
        workers = [psutil.Popen(command, cwd=scratch, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            scheduler.wait_for_workers(2, timeout=120)
            yield scheduler.scheduler_address, workers
        finally:
            for worker in workers:
                if worker.poll() is None:
                    worker.kill()
                worker.wait()


@pytest.mark.parametrize("kill", [False, True])
def test_a_cluster_gives_the_same_files_as_one_job(kill, cluster, batch, expected, tmp_path):
    address, workers = cluster
    with started(*everything(batch, tmp_path), "--cluster", address) as process:
        if kill:
            kill_the_writer(lambda: workers)
        assert b"Traceback" not in process.communicate()[1]
    assert process.returncode == 1
    assert contents(tmp_path) == expected


@pytest.fixture(scope="module")
def long_study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("long")
    write_picture(folder / "a.png")
    write_video(folder / "b.mp4", clip(40) * 40, options={"preset": "ultrafast"})
    return folder


def assert_only_a_readable_part(folder):
    assert not list(folder.glob("b.mp4.[cj]s*")) and not (folder / "summary.csv").exists()
    lines = read_lines(folder / "b.mp4.partial.jsonl")
    assert [line["frame"] for line in lines] == list(range(len(lines))) and len(lines) > 50
    assert len(pd.read_csv(folder / "b.mp4.partial.csv")) >= len(lines) - 1


@posix
@pytest.mark.parametrize(
    ("how", "status", "jobs"),
    [("SIGINT", 130, 1), ("SIGINT", 130, 2), ("SIGKILL", -9, 1), ("SIGKILL", -9, 2)],
)
def test_after_ctrl_c_or_a_kill_the_part_done_is_readable(how, status, jobs, long_study, tmp_path):
    lines = tmp_path / "b.mp4.partial.jsonl"
    arguments = "process", long_study, "--out", tmp_path, "--video", tmp_path, "--jobs", jobs
    with started(
        *arguments, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as run:
        until(lambda: lines.exists() and lines.read_bytes().count(b"\n") > 100, 240)
        run.send_signal(getattr(signal, how))
        assert b"Traceback" not in run.communicate()[1]  # It ends only when the workers have.
    assert run.returncode == status
    assert_only_a_readable_part(tmp_path)
    assert len(list(VideoFile(tmp_path / "b.mp4.annotated.partial.mp4"))) >= 25
    assert not (tmp_path / "b.mp4.annotated.mp4").exists()


@posix
def test_a_full_disk_leaves_whole_lines_and_the_next_run_finishes(long_study, tmp_path):
    import resource

    def small_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, 1_000_000))

    foveate("process", long_study / "a.png", "--out", tmp_path)
    with started("process", long_study, "--out", tmp_path, preexec_fn=small_disk) as process:
        (said,) = process.communicate()[1].decode().splitlines()
    assert process.returncode == 1 and "cannot write" in said
    assert_only_a_readable_part(tmp_path)
    assert foveate("process", long_study, "--out", tmp_path) == 0
    assert len(read_lines(tmp_path / "b.mp4.jsonl")) == 1600
    assert not list(tmp_path.glob("*partial*"))
