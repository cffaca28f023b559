"""`sentirule evaluate`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sentirule.cli import estimators as est
from sentirule.cli import options as opt
from sentirule.cli.metrics import print_metrics
from sentirule.cli.models import announce_languages, model_for, open_model
from sentirule.cli.printing import announce, print_json
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.scoring.model import ScoringModel


def evaluate(
    file: opt.File,
    model: opt.Model = None,
    cv: Annotated[
        int | None,
        typer.Option(
            "--cv",
            metavar="K",
            min=2,
            help="Train and test on K folds of the file, with the options of `train`.",
        ),
    ] = None,
    mistakes: Annotated[
        Path | None,
        typer.Option(
            "--mistakes",
            metavar="FILE",
            help="Write the rows that the model got wrong, surest first, with their evidence.",
        ),
    ] = None,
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
    overrides: opt.Overrides = None,
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Measure a model on reviews with labels or stars.

    Prints accuracy, precision, recall and F1 beside the majority baseline, with a confusion matrix
    and calibration. A row that gets no prediction counts as wrong.

    \b
    Examples:
      sentirule evaluate reviews.csv
      sentirule evaluate new.csv -m shop.sentirule
      sentirule evaluate reviews.csv --cv 5 --max-rules 500
      sentirule evaluate labelled.csv --cv 5 --mistakes doubtful.csv
    """
    import pyarrow as pa

    from sentirule.evaluation.assessment import assess, cross_validate
    from sentirule.io.writing import check_output, table_writer
    from sentirule.reviews.source import open_reviews
    from sentirule.text.detection import row_languages

    recipe = est.Recipe(method, encoder, max_rules, class_weight, no_extend, prior, ordered)
    if cv and (model or overrides):
        raise InputError("--cv trains models of its own. Leave out --model and --overrides.")
    if not cv and recipe.given():
        raise InputError(f"{recipe.given()[0]} is for training. Add --cv 5, or leave it out.")
    scorer = open_model(model, overrides) if model else None
    source = open_reviews(
        file,
        text=text,
        label=label,
        rating=rating,
        classes=_star_classes(scorer) if classes is None else classes,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        want=("row",),
        need=("label",),
        whole=True,
    )
    inputs = [*source.files, *(Path(path) for path in (model, overrides, prior) if path)]
    if mistakes:
        if str(mistakes) == "-":
            raise InputError("Standard output has the metrics. Give --mistakes a file's name.")
        check_output(mistakes, inputs)
    batches = list(source.labelled(keep_empty=True))
    announce(source.ledger)
    texts = pa.chunked_array([batch.text for batch in batches])
    labels = pa.chunked_array([batch.label for batch in batches]).to_pylist()
    if not labels:
        raise InputError("No row has a label. Check --label and --rating.")
    if cv:
        recipe.check_labels(set(labels))
        estimator = recipe.build(language, seed, source.order, isinstance(labels[0], int))
        found = cross_validate(estimator, texts, labels, cv, seed, explain=bool(mistakes))
    else:
        if not scorer or model == "auto":
            scorer = model_for(texts, model, language, overrides)
            if language == "auto":
                announce_languages(Counter(row_languages(texts).tolist()))
        found = assess(scorer, texts, labels, explain=bool(mistakes))
    if mistakes:
        from sentirule.evaluation.mistakes import mistakes_table

        with table_writer(mistakes, inputs=inputs) as write:
            write(table := mistakes_table(batches, found))
        announce(f"Wrote {len(table):,} mistakes to {mistakes}.")
    metrics = found.metrics()
    if as_json:
        print_json(metrics.as_dict() | {"rows": source.ledger.as_dict()})
    else:
        print_metrics(metrics)


def _star_classes(model: "ScoringModel | None") -> int:
    """Stars become the kind of classes that the model has."""
    if model is None:
        return 3
    labels = set(model.classes_.tolist())
    if labels <= {1, 2, 3, 4, 5} and max(labels) > 3:
        return 5
    return 2 if len(labels) == 2 and model.classes.neutral is None else 3
