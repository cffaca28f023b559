"""The RFF-RLS paper's files: Figures 2 and 3, and the feature matrix for WEKA."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from sentirule.errors import import_extra
from sentirule.io.atomic import atomic_output
from sentirule.kernel.projection import Matrix
from sentirule.papers.results import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOURS = ("#0072b2", "#d55e00")


def _quoted(name: object) -> str:
    escaped = re.sub(r"[\\'%]", r"\\\g<0>", str(name))
    return "'" + escaped.replace("\n", "\\n").replace("\r", "\\r") + "'"


def write_arff(
    path: str | os.PathLike[str], matrix: Matrix, names: np.ndarray, labels: np.ndarray
) -> None:
    """Write a CSR matrix as sparse ARFF, with the labels as its last attribute."""
    lines = [f"@relation {_quoted(Path(path).stem)}"]
    lines += [f"@attribute {_quoted(name)} numeric" for name in names]
    lines += [f"@attribute class {{{','.join(map(_quoted, np.unique(labels)))}}}", "@data"]
    matrix = matrix.sorted_indices()
    for row, label in enumerate(labels):
        entries = slice(*matrix.indptr[row : row + 2])
        pairs = zip(matrix.indices[entries], matrix.data[entries], strict=True)
        cells = [
            *(f"{column} {value:g}" for column, value in pairs),
            f"{len(names)} {_quoted(label)}",
        ]
        lines.append(f"{{{','.join(cells)}}}")
    with atomic_output(path) as stream:
        stream.write("\n".join([*lines, ""]).encode())


def _panels(rows: Sequence[Row]) -> tuple["Figure", list[tuple[Any, list[Row]]]]:
    """A figure with a line of three protocols for each domain, and each panel's rows."""
    figure = import_extra("matplotlib.figure", "papers").Figure((9, 5), layout="constrained")
    names = dict.fromkeys(row.dataset for row in rows)
    panels = []
    for axes, name in zip(figure.subplots(2, 3, sharey=True).flat, names, strict=True):
        axes.set_title(name, fontsize=10)
        axes.spines[["top", "right"]].set_visible(False)
        panels.append((axes, [row for row in rows if row.dataset == name]))
    return figure, panels


def _save(figure: "Figure", path: Path, measure: str) -> None:
    figure.supylabel(measure, fontsize=10)
    legend = figure.axes[0].get_legend_handles_labels()
    figure.legend(*legend, loc="outside lower center", ncols=5, frameon=False)
    with atomic_output(path) as stream:
        figure.savefig(stream, format="png", dpi=80)


def draw_accuracies(rows: Sequence[Row], dimensions: Sequence[int], path: Path) -> None:
    """Figure 2: accuracy against D, for each kernel."""
    figure, panels = _panels(rows)
    for axes, found in panels:
        for kernel, colour in zip(("linear", "rbf"), _COLOURS, strict=True):
            series = [row for row in found if kernel in row.method]
            axes.plot(dimensions, [row.ours for row in series], "o-", color=colour, label=kernel)
            if series[0].paper:
                paper = [row.paper for row in series]
                axes.plot(dimensions, paper, "x:", color=colour, label=f"{kernel}, in the paper")
        axes.axhline(found[0].majority, color="grey", linestyle="--", label="majority class")
        axes.set(xticks=dimensions, xlabel="D")
    _save(figure, path, "Accuracy")


def draw_errors(rows: Sequence[Row], path: Path) -> None:
    """Figure 3: WEKA's error measures for each comparison classifier."""
    figure, panels = _panels(rows)
    for axes, found in panels:
        for shift, metric, colour in zip((-0.2, 0.2), ("mae", "rmse"), _COLOURS, strict=True):
            series = [row for row in found if row.metric == metric]
            places, heights = np.arange(len(series)), [row.ours for row in series]
            axes.bar(places + shift, heights, 0.4, color=colour, label=metric.upper())
        axes.set_xticks(places, [row.method.replace(" ", "\n") for row in series], fontsize=8)
    _save(figure, path, "Error of the class probabilities")
