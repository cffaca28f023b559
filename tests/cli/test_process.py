"""What only a whole process shows: imports, pipes and signals."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import typer

from sentirule import __version__
from sentirule.cli.app import app

COMMAND = [sys.executable, "-m", "sentirule"]
LINES = b"The lamp is superb and the cable was perfect\n" * 100_000
posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and devices")


def imported_by(*arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *arguments],
        input="superb\n",
        capture_output=True,
        text=True,
        check=True,
    )
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def commands(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield (*path, name)


def test_help_imports_nothing_heavy():
    loaded = imported_by("--help")
    assert "typer" in loaded
    assert not loaded & {"numpy", "numba", "pyarrow", "polars", "sklearn", "scipy", "rich"}


def test_predict_imports_only_what_scoring_needs(trained):
    loaded = imported_by("predict", "-", "-m", trained)
    assert "pyarrow" in loaded
    assert not loaded & {"pandas", "polars", "sklearn", "rich"}


@pytest.mark.parametrize("command", list(commands()), ids=" ".join)
def test_each_command_has_an_example(cli, command):
    run = cli(*command, "--help")
    assert run.status == 0
    assert f"sentirule {' '.join(command)} " in run.out.partition("Example")[2]


def test_version(cli):
    assert cli("--version").out == f"sentirule {__version__}\n"


def test_an_error_cannot_drive_the_terminal(cli):
    run = cli("predict", "no\x1b[2Jfile.csv")
    assert run.status == 2
    assert run.err.count("\n") == 1
    assert "\x1b" not in run.err


def test_a_closed_pipe_ends_quietly(trained, tmp_path):
    (path := tmp_path / "many.txt").write_bytes(LINES)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "predict", path, "-m", trained], **pipes) as process:
        assert process.stdout.readline().startswith(b"text,predicted")
        process.stdout.close()
        assert b"Error" not in process.stderr.read()
    assert process.returncode == 0


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_one_message(trained):
    with Path("/dev/full").open("w") as full:
        command = [*COMMAND, "explain", "superb", "-m", trained]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr.endswith("Error: No space left on device.\n")
    assert done.stderr.count("Error") == 1


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM], ids=["interrupt", "terminate"])
def test_a_stop_leaves_the_previous_file_whole(trained, tmp_path, stop):
    (output := tmp_path / "out.csv").write_text("before")
    with subprocess.Popen(
        [*COMMAND, "predict", "-", "-m", trained, "-o", output],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),  # a background job ignores Ctrl-C
    ) as process:
        while len(list(tmp_path.iterdir())) == 1:
            process.stdin.write(LINES)
            time.sleep(0.05)
        process.send_signal(stop)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 128 + stop
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("out.csv", "before")]


@posix
@pytest.mark.parametrize("command", ["predict", "rules"])
def test_a_closed_pipe_does_not_stop_the_work(starred, trained, tmp_path, command):
    reading, writing = os.pipe()
    os.close(reading)
    output = tmp_path / "out.csv"
    inputs = [starred, "-m", trained] if command == "predict" else [trained]
    arguments = [*COMMAND, command, *inputs, "-o", output]
    done = subprocess.run(arguments, stdout=writing, stderr=writing)
    os.close(writing)
    assert done.returncode == 0
    assert output.stat().st_size


def test_globs_are_not_expanded_on_windows(cli, monkeypatch):
    calls = []
    monkeypatch.setattr(typer.core.TyperGroup, "main", lambda *_, **options: calls.append(options))
    cli("predict", "*.csv")
    assert calls[0]["windows_expand_args"] is False
