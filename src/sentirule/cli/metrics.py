"""Metrics as tables for a person to read."""

from typing import TYPE_CHECKING

from sentirule.cli.printing import print_line, print_table

if TYPE_CHECKING:
    from sentirule.evaluation.metrics import Metrics


def print_metrics(metrics: "Metrics") -> None:
    """The summary beside the majority baseline, then classes, confusion and calibration."""
    names = [str(label) for label in metrics.labels]
    majority = metrics.majority.summary()
    print_table(
        ["measure", "model", f"majority ({names[metrics.support.argmax()]})"],
        [
            (name.replace("_", " ").replace("f1", "F1"), value, majority[name])
            for name, value in metrics.summary().items()
        ],
    )
    unanswered = int(metrics.confusion[:, -1].sum())
    if unanswered:
        print_line(f"Rows with no prediction count as wrong: {unanswered:,} of {metrics.rows:,}.")
    print_line()
    print_table(
        ["class", "precision", "recall", "F1", "rows"],
        zip(names, metrics.precision, metrics.recall, metrics.f1, metrics.support, strict=True),
    )
    columns = [*names, "(none)"] if unanswered else names
    print_table(
        ["", *columns],
        [(name, *row[: len(columns)]) for name, row in zip(names, metrics.confusion, strict=True)],
        "\nConfusion matrix: true classes down, predicted across",
    )
    if calibration := metrics.calibration:
        print_table(
            ["confidence", "rows", "mean", "accuracy"],
            [
                (f"{b['low']:.1f}-{b['high']:.1f}", b["rows"], b["confidence"], b["accuracy"])
                for b in calibration.bins
            ],
            f"\nCalibration: expected error {calibration.ece:.3f}, "
            f"log loss {calibration.log_loss:.3f}",
        )
