"""`sentirule mine`: association rules in a file of reviews."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sentirule.cli import options
from sentirule.cli.printing import announce, output_frame
from sentirule.errors import InputError

_GRAPH_RULES = 25


def mine(
    file: options.File,
    output: options.Output = None,
    min_support: Annotated[
        float,
        Option(metavar="S", help="The least share of rows (of one class, with labels) for a rule."),
    ] = 0.02,
    min_confidence: Annotated[
        float, Option(metavar="C", help="The least share of a rule's matches that it is right on.")
    ] = 0.0,
    min_adsup: Annotated[
        float, Option(metavar="D", help="The least deviation of support between classes.")
    ] = 0.0,
    max_length: Annotated[int, Option(metavar="N", help="The most words on a rule's left.")] = 3,
    prune: Annotated[
        bool, Option("--prune", help="Drop rules that are no more confident than a shorter one.")
    ] = False,
    stem: Annotated[bool, Option("--stem", help="Count the forms of a word as one.")] = False,
    no_labels: Annotated[
        bool, Option("--no-labels", help="Find rules between words, even if there are labels.")
    ] = False,
    neighbours: Annotated[
        int, Option(metavar="N", min=0, help="Extend the rules to each word's N closest words.")
    ] = 0,
    vectors: Annotated[
        str | None,
        Option(
            metavar="SPACE",
            help="ppmi, lsa or word2vec to learn from the texts, or a word2vec or GloVe file. "
            "By default, the language's shipped space, or else ppmi.",
        ),
    ] = None,
    scope: Annotated[
        str | None,
        Option(
            metavar="term|left|both",
            help="What an extension replaces. By default left, or both without labels.",
        ),
    ] = None,
    max_rules: Annotated[
        int, Option(metavar="N", min=1, help="The most extended rules, for left and both.")
    ] = 10_000,
    graph: Annotated[
        Path | None,
        Option(
            metavar="FILE",
            help=f"Draw the first {_GRAPH_RULES} mined rules as .png, .svg, .pdf or .graphml.",
        ),
    ] = None,
    text: options.Text = None,
    label: options.Label = None,
    rating: options.Rating = None,
    classes: options.Classes = None,
    scale: options.Scale = None,
    language: options.Language = "auto",
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    seed: options.Seed = 0,
    threads: options.Threads = None,
    as_json: options.Json = False,
) -> None:
    """Find sets of words that go with a class or, without labels, with each other.

    \b
    Examples:
      sentirule mine reviews.csv --min-support 0.05 --prune
      sentirule mine reviews.csv --no-labels --neighbours 2 -o rules.csv
    """
    import polars as pl

    from sentirule.io.writing import check_output
    from sentirule.mining.class_rules import mine_rules
    from sentirule.papers.graph import graph_format, rule_graph, save_graph
    from sentirule.reviews.source import open_reviews, to_frame
    from sentirule.text.stemming import ContentWords

    if no_labels and (label or rating):
        raise InputError("--no-labels cannot go with --label or --rating. Give one of them.")
    if (vectors or scope) and not neighbours:
        raise InputError("--vectors and --scope are for extending rules. Give --neighbours too.")
    source = open_reviews(
        file,
        text=text,
        label=label,
        rating=rating,
        classes=3 if classes is None else classes,
        scale=scale,
        encoding=encoding,
        sheet=sheet,
        want=() if no_labels else ("label",),
        whole=True,
    )
    inputs = [*source.files, *([Path(vectors)] if vectors else [])]
    for path in filter(None, (output, graph)):
        check_output(path, inputs)
    if graph:
        graph_format(graph)
    labelled = not {"label", "rating"}.isdisjoint(source.columns)
    reviews = to_frame(source.labelled() if labelled else source)
    announce(source.ledger)
    if reviews.is_empty():
        raise InputError(
            "No row has both a text and a label. Check the columns, or use --no-labels."
        )
    if labelled and reviews["label"].n_unique() < 2:
        raise InputError(
            "Every row has the same class, so no words tell classes apart. "
            "Use --no-labels for rules between words."
        )

    words = ContentWords(language, stem)
    tokens = words.scan(reviews["text"], remember=True)
    rules = mined = mine_rules(
        tokens,
        reviews["label"] if labelled else None,
        min_support,
        min_confidence=min_confidence,
        min_adsup=min_adsup,
        max_length=max_length,
        prune=prune,
    )
    announce(f"Mined {len(rules):,} rules." + ("" if len(rules) else " Try a lower --min-support."))
    space = None
    if neighbours:
        from sentirule.rules.exploration import choose_space, with_extensions

        space = choose_space(vectors, tokens, words.language, seed)
        rules = with_extensions(mined, space, neighbours, scope, max_rules)
        announce(f"Their neighbours give {len(rules) - len(mined):,} more.")
    if graph:
        save_graph(rule_graph(mined.head(_GRAPH_RULES), space, neighbours), graph)
    if not (output.suffix.lower() in (".json", ".jsonl", ".parquet") if output else as_json):
        rules = rules.with_columns(pl.col("antecedent").list.join(" + "))
    output_frame(rules, output, as_json, inputs=inputs)
