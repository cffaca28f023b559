import subprocess
import sys

import pytest

from sentirule.cli import first_run


@pytest.fixture
def uncompiled(monkeypatch):
    monkeypatch.setattr(first_run, "awaits_compiling", lambda kernel: True)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")


def test_the_second_process_succeeds_and_imports_nothing_from_the_folder(
    uncompiled, monkeypatch, tmp_path
):
    (tmp_path / "numba.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(filter(None, sys.path)))
    statuses, wait = [], subprocess.Popen.wait
    monkeypatch.setattr(subprocess.Popen, "wait", lambda other: statuses.append(wait(other)))
    first_run.compile_scoring(for_report=True)
    assert set(statuses) == {0}


def test_a_command_goes_on_if_no_process_can_start(uncompiled, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "absent"))
    assert first_run.compile_scoring() is None
