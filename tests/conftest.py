"""What every scenario starts from: an empty folder, and no setting inherited from the user."""

import os
import shutil

import pytest

pytest.register_assert_rewrite("support")
pytest_plugins = ["support.tap"]

INHERITED = ("TRACER_", "PPAMLTRACER_", "OCAML_LANDMARKS", "NO_COLOR", "MAKEFLAGS", "MAKELEVEL")


@pytest.fixture(autouse=True)
def fresh_start(request, tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(INHERITED):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
    failures = request.session.testsfailed
    yield
    if request.session.testsfailed == failures:
        shutil.rmtree(tmp_path, ignore_errors=True)
