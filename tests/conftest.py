"""What every scenario starts from: an empty folder, and no setting inherited from the user."""

import os
import shutil
import signal
import tempfile

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.tap"]

INHERITED = ("TRACER_", "PPAMLTRACER_", "OCAML_LANDMARKS", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL")


def pytest_configure():
    """Under nohup, or in a script's background, every child would inherit these as ignored."""
    for number in signal.SIGHUP, signal.SIGINT, signal.SIGQUIT:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def fresh_start(request, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(INHERITED):
            monkeypatch.delenv(name)
    if "CHECK_OPTIONS" in os.environ:
        monkeypatch.setenv("TRACER_OPTIONS", os.environ["CHECK_OPTIONS"])
    monkeypatch.chdir(tmp_path)
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed == failures:
        shutil.rmtree(tmp_path, ignore_errors=True)


@pytest.fixture
def in_memory(fresh_start, monkeypatch):
    """Moves a test that makes thousands of files to a tmpfs, if there is one with room."""
    roomy = os.access("/dev/shm", os.W_OK) and shutil.disk_usage("/dev/shm").free > 2 << 30
    with tempfile.TemporaryDirectory(dir="/dev/shm" if roomy else ".") as folder:
        monkeypatch.chdir(folder)
        yield
