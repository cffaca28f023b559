"""`sentirule train` and `sentirule rules`."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Annotated

import typer

from sentirule.cli import estimators as est
from sentirule.cli import options as opt
from sentirule.cli.models import open_model
from sentirule.cli.printing import announce, output_frame, print_json, print_line
from sentirule.errors import InputError
from sentirule.progress import track

if TYPE_CHECKING:
    from sentirule.scoring.classes import Label
    from sentirule.scoring.model import Trainable
    from sentirule.text.buffers import Texts

    Batch = tuple[Texts, list[Label]]


def train(
    file: opt.File,
    output: opt.ModelOutput,
    text: opt.Text = None,
    label: opt.Label = None,
    rating: opt.Rating = None,
    classes: opt.Classes = None,
    scale: opt.Scale = None,
    method: est.Method = None,
    encoder: opt.Encoder = None,
    max_rules: est.MaxRules = None,
    class_weight: est.ClassWeight = None,
    no_extend: est.NoExtend = False,
    prior: est.Prior = None,
    ordered: est.Ordered = None,
    language: opt.Language = "auto",
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Learn a model from reviews with labels or stars.

    \b
    Examples:
      sentirule train reviews.csv -o shop.sentirule
      sentirule train tickets.xlsx --text message --label team -o teams.sentirule
    """
    from sentirule.io.writing import check_output
    from sentirule.loading import BUILT_IN
    from sentirule.reviews.source import open_reviews

    if str(output) in (*BUILT_IN, "-"):
        raise InputError(f"A model cannot be named {output}. Try -o model.sentirule.")
    source = open_reviews(
        file,
        text=text,
        label=label,
        rating=rating,
        classes=3 if classes is None else classes,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        need=("label",),
    )
    check_output(output, [*source.files, prior or "-", "-"])
    recipe = est.Recipe(method, encoder, max_rules, class_weight, no_extend, prior, ordered)
    counts: Counter[Label] = Counter()

    def pairs() -> Iterator["Batch"]:
        for batch in track(source.labelled(), "Reading batches"):
            if labels := batch.label.to_pylist():  # type: ignore[union-attr]
                counts.update(labels)
                yield batch.text, labels
        announce(source.ledger)
        if not counts:
            raise InputError("No row has both a text and a label. Check --text and --label.")
        recipe.check_labels(counts)

    batches = pairs()
    first = next(batches)
    estimator = recipe.build(language, seed, source.order, isinstance(first[1][0], int))
    model = _fit(estimator, chain([first], batches)).model_
    model.save(output)

    rows = {label: counts[label] for label in model.classes_.tolist()}
    size = len(model.table) if hasattr(model, "table") else None
    if as_json:
        summary = {"model": output, "method": model.kind, "rules": size, "classes": rows}
        print_json(summary | {"rows": source.ledger.as_dict()})
        return
    learned = f"a {model.kind} model" if size is None else f"{size:,} rules"
    print_line(f"Saved {learned} to {output}.")
    print_line(f"Rows by class: {', '.join(f'{label} {n:,}' for label, n in rows.items())}.")


def _fit(estimator: "Trainable", batches: Iterator["Batch"]) -> "Trainable":
    import pyarrow as pa

    if hasattr(estimator, "fit_batches"):
        return estimator.fit_batches(batches)
    texts, labels = zip(*batches, strict=True)
    return estimator.fit(pa.chunked_array(texts), list(chain.from_iterable(labels)))


def rules(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A saved rule model, or a code such as en.")
    ],
    output: opt.Output = None,
    overrides: opt.Overrides = None,
    as_json: opt.Json = False,
) -> None:
    """List a model's rules, most influential first.

    \b
    Example:
      sentirule rules en -o rules.csv
    """
    scorer = open_model(model, overrides)
    if not hasattr(scorer, "rules_frame"):
        raise InputError(
            f"{model} is a {scorer.kind} model, and has no rules. Train one with --method rules."
        )
    frame = scorer.rules_frame()
    inputs = [model, overrides or model]
    output_frame(frame, output, as_json, inputs=inputs)
