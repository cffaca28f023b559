"""`sentirule aspects train`, `predict` and `evaluate`."""

from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sentirule.cli import options as opt
from sentirule.cli.models import built_in_for
from sentirule.cli.printing import announce, print_json, print_line, print_table
from sentirule.errors import InputError

if TYPE_CHECKING:
    from sentirule.aspects.model import AspectModel
    from sentirule.reviews.semeval import Corpus

app = typer.Typer(
    help="Find what reviews speak of, and how they judge each thing.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Labelled = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="SemEval XML, or a table with a row for each opinion: text, polarity, and target or "
        "category.",
    ),
]


@app.command()
def train(
    file: Labelled,
    output: opt.ModelOutput,
    encoder: opt.Encoder = None,
    text: opt.Text = None,
    language: opt.Language = "auto",
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    seed: opt.Seed = 0,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Learn an aspect model from labelled opinions.

    \b
    Example:
      sentirule aspects train restaurants.xml -o restaurants.sentirule
    """
    from sentirule.aspects.analyzer import AspectAnalyzer
    from sentirule.io.writing import check_output
    from sentirule.loading import BUILT_IN

    if str(output) in (*BUILT_IN, "-"):
        raise InputError(f"A model cannot be named {output}. Try -o model.sentirule.")
    corpus = _read(file, text, encoding, sheet)
    check_output(output, [*_files(file), "-"])
    model = AspectAnalyzer(encoder, language, seed).fit(corpus).model_
    model.save(output)
    sizes = {"sentences": len(corpus.sentences), "opinions": sum(1 for _ in corpus.opinions())}
    if as_json:
        finds = {"targets": bool(model.targets), "categories": model.category_names}
        print_json({"model": output, **sizes, **finds, "classes": model.classes_})
        return
    print_line(f"Saved a model of {model.describe()} to {output}.")
    print_line("It learned from {opinions:,} opinions in {sentences:,} sentences.".format(**sizes))


@app.command()
def predict(
    file: opt.File,
    model: opt.Model = None,
    given: Annotated[
        bool, typer.Option("--given", help="Label the aspects that the file lists, and find none.")
    ] = False,
    aspect: Annotated[
        list[str] | None,
        typer.Option(
            "--aspect",
            metavar="NAME[=TERM,...]",
            help="Look for this aspect instead of finding them, as in price=price,cost. Repeat it.",
        ),
    ] = None,
    output: opt.Output = None,
    text: opt.Text = None,
    language: opt.Language = "auto",
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Find and judge the aspects in each review, in a file of any size.

    The output has a row for each mention: the input's columns except its text, then row (counted
    from 0), target, start, end, category, polarity, confidence and opinion. SemEval XML is read
    too, and written in the same dialect if OUT ends in .xml.

    \b
    Examples:
      sentirule aspects predict reviews.csv -o mentions.csv
      sentirule aspects predict reviews.csv --aspect battery --aspect price=price,cost
      sentirule aspects predict test.xml -m restaurants.sentirule --given -o labelled.xml
    """
    if given and aspect:
        raise InputError("--given takes the aspects from the file. Leave out --aspect or --given.")
    aspects = _parse_aspects(aspect) if aspect else None
    default = ".json" if as_json else ".csv"
    if given or _is_xml(file) or _is_xml(output):
        corpus = _read(file, text, encoding, sheet)
        name = model or built_in_for(
            [sentence.text for sentence in corpus.sentences], language, "-aspects"
        )
        _predict_corpus(_open(name), corpus, given, aspects, output, [*_files(file), name], default)
        return

    from sentirule.cli.streaming import with_columns, worked_ahead
    from sentirule.io.writing import new_column_prefix, table_writer
    from sentirule.reviews.source import open_reviews

    source = open_reviews(file, text=text, encoding=encoding, sheet=sheet, want=("row",))
    batches = iter(source)
    first = next(batches)
    name = model or built_in_for(first.text, language, "-aspects")
    finder = _open(name)
    others = [column for column in source.column_names if column not in source.text_columns]
    prefix = new_column_prefix(others, list(finder.predict_columns([], aspects)))
    if prefix:
        announce(f"The input has a column named like ours, so ours begin with {prefix}.")
    rows = mentioned = mentions = 0
    with table_writer(output, inputs=[*source.files, name], default=default) as write:
        for batch, columns in worked_ahead(
            lambda batch: finder.predict_columns(batch.text, aspects),
            chain([first], batches),
            output,
        ):
            names = enumerate(batch.table.column_names)
            kept = batch.table.select(
                [at for at, column in names if column not in source.text_columns]
            )
            assert batch.row is not None
            found = columns["row"]
            columns["row"] = batch.row.take(found)
            write(
                with_columns(kept.take(found), columns, {name: prefix + name for name in columns})
            )
            rows, mentions = rows + len(batch), mentions + len(found)
            mentioned += len(found.unique())
    announce(source.ledger)
    announce(f"Mentions: {mentions:,}, in {mentioned:,} of {rows:,} rows.")


@app.command()
def evaluate(
    file: Labelled,
    model: opt.Model = None,
    text: opt.Text = None,
    language: opt.Language = "auto",
    encoding: opt.Encoding = None,
    sheet: opt.Sheet = None,
    threads: opt.Threads = None,
    as_json: opt.Json = False,
) -> None:
    """Measure a model on labelled opinions, as SemEval does.

    \b
    Example:
      sentirule aspects evaluate test.xml -m restaurants.sentirule
    """
    from sentirule.aspects import measures

    corpus = _read(file, text, encoding, sheet)
    name = model or built_in_for(
        [sentence.text for sentence in corpus.sentences], language, "-aspects"
    )
    results = measures.evaluate(_open(name), corpus)
    if as_json:
        print_json(results)
        return
    columns = "value", "low", "high", "count", "majority", "precision", "recall"
    print_table(
        ["measure", "value", "95% from", "to", *columns[3:]],
        [
            (name.replace("_", " ").replace("f1", "F1"), *map(result.get, columns))
            for name, result in results.items()
        ],
    )


def _is_xml(path: str | Path | None) -> bool:
    return str(path).lower().endswith(".xml")


def _files(file: str) -> list[Path]:
    from sentirule.io.folders import find_files

    return [Path(file)] if _is_xml(file) else find_files(file)


def _read(file: str, text: list[str] | None, encoding: str | None, sheet: str | None) -> "Corpus":
    from sentirule.reviews.aspect_table import read_aspects

    if text and len(text) > 1:
        raise InputError("Offsets of opinions refer to one column of text. Give --text only once.")
    return read_aspects(file, text=text[0] if text else None, encoding=encoding, sheet=sheet)


def _open(name: str) -> "AspectModel":
    from sentirule.loading import load

    model = load(name)
    if model.kind != "aspects":
        raise InputError(
            f"{name} is a model of whole texts. Give en-aspects, es-aspects or a model from "
            "`sentirule aspects train`."
        )
    return model


def _parse_aspects(written: list[str]) -> dict[str, list[str]]:
    aspects: dict[str, list[str]] = {}
    for name, has_terms, terms in (entry.partition("=") for entry in written):
        if has_terms:
            aspects.setdefault(name.strip(), []).extend(terms.split(","))
        else:
            aspects.update({term.strip(): [term] for term in name.split(",")})
    return aspects


def _predict_corpus(
    model: "AspectModel",
    corpus: "Corpus",
    given: bool,
    aspects: dict[str, list[str]] | None,
    output: Path | None,
    inputs: list[Any],
    default: str,
) -> None:
    import pyarrow as pa

    from sentirule.aspects.labelling import label_corpus, with_opinions
    from sentirule.io.arrays import string_array
    from sentirule.io.writing import check_output, write_table
    from sentirule.reviews.semeval import write_semeval

    if given and not any(opinion.span or opinion.category for _, opinion in corpus.opinions()):
        raise InputError("The file lists no targets or categories. Leave out --given to find them.")
    (columns,) = label_corpus(model, corpus, [given], aspects)
    if output and _is_xml(output):
        check_output(output, [*inputs, "-"])
        write_semeval(output, with_opinions(corpus, columns))
        return
    rows = columns.pop("row")
    fields = {"review_id": "review", "sentence_id": "id", "text": "text"}
    sentences = {
        name: string_array([getattr(sentence, field) for sentence in corpus.sentences]).take(rows)
        for name, field in fields.items()
    }
    table = pa.RecordBatch.from_arrays(
        [*sentences.values(), *columns.values()], [*fields, *columns]
    )
    write_table(table, output, inputs=inputs, default=default)
