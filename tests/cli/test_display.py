import json
import sys

import numpy as np
import polars as pl

from sentirule.cli import bars
from sentirule.cli.printing import SHOWN_ROWS, output_frame, print_json, print_table
from sentirule.progress import track


def test_json_is_valid_whatever_the_numbers(capsys):
    print_json({np.int64(1): np.array([0.5, np.nan]), "pair": (np.float32(2), float("inf"))})
    assert json.loads(capsys.readouterr().out) == {"1": [0.5, None], "pair": [2, None]}


def test_cells_are_plain_text(capsys):
    print_table(["[red]name", "n"], [("[/bold]\x1b[0m", 1200), ("b", None)])
    assert capsys.readouterr().out.split() == ["[red]name", "n", "[/bold]�[0m", "1,200", "b", "-"]


def test_a_terminal_gets_only_the_first_rows(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    output_frame(pl.DataFrame({"n": range(500)}), None, False)
    assert len(capsys.readouterr().out.splitlines()) == SHOWN_ROWS + 1


def test_only_slow_work_on_a_terminal_gets_a_bar(capsys, monkeypatch):
    def shown():
        with bars.progress_bars():
            assert list(track(range(3), "Folds")) == [0, 1, 2]
        return "Folds" in capsys.readouterr().err

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(bars, "PATIENCE", 0)
    assert not shown()
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert shown()
    monkeypatch.setattr(bars, "PATIENCE", 60)
    assert not shown()
