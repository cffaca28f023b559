"""Whole processes on millions of reviews: time and memory as the file grows."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import polars as pl

import sentirule
from benchmarks.harness import SENTIRULE, Bench, Process, Result
from benchmarks.made_reviews import made_reviews

CHUNK = 100_000

# Accuracy is not compared here, and scoring takes as long after one epoch as after ten.
FASTTEXT_TRAIN = """
import sys, fasttext
model = fasttext.train_supervised(sys.argv[1], wordNgrams=2, dim=10, epoch=1, thread=2, verbose=0)
model.save_model(sys.argv[2])
"""
FASTTEXT_STREAM = r"""
import sys, fasttext, pyarrow as pa, pyarrow.compute as pc, pyarrow.csv as csv
model, writer = fasttext.load_model(sys.argv[2]), None
for batch in csv.open_csv(sys.argv[1], parse_options=csv.ParseOptions(newlines_in_values=True)):
    texts = pc.replace_substring_regex(pc.utf8_lower(batch["text"]), r"<br />|[\n.,!?()\"]", " ")
    labels, chances = model.predict(texts.to_pylist())
    batch = batch.append_column("predicted", pa.array([label[0] for label in labels]))
    batch = batch.append_column("confidence", pa.array([chance[0] for chance in chances]))
    writer = writer or csv.CSVWriter(sys.stdout.buffer, batch.schema)
    writer.write(batch)
"""


def run(bench: Bench) -> Iterator[Result]:
    files = _write_files(bench, (1, 2, 10, 20))
    warm = bench.folder / "warm.csv"
    pl.read_csv(files[1], n_rows=2000).write_csv(warm)
    _train(bench, warm)
    bench.process([SENTIRULE, "predict", warm])
    yield from _predicting(bench, files[2], files[20], warm)
    yield from _aspects(bench, files[1], warm)
    yield from _training(bench, files[1], files[10])
    for path in files.values():
        path.unlink()


def _write_files(bench: Bench, sizes: tuple[int, ...]) -> dict[int, Path]:
    """For each size, a CSV of that many chunks. Each is the start of the next."""
    paths = {size: bench.folder / f"made-{size}.csv" for size in sizes}
    with ExitStack() as stack:
        streams = {size: stack.enter_context(path.open("wb")) for size, path in paths.items()}
        for at, chunk in enumerate(made_reviews(bench.data, bench.size(CHUNK), max(sizes))):
            for size in (size for size in sizes if at < size):
                chunk.write_csv(streams[size], include_header=at == 0)
    return paths


def _predicting(bench: Bench, small_file: Path, large_file: Path, warm: Path) -> Iterator[Result]:
    small, large = (bench.process([SENTIRULE, "predict", f]) for f in (small_file, large_file))
    start, peer = _fasttext(bench, warm, small_file)
    speed = f"{20 * bench.size(CHUNK) / large.seconds:,.0f} reviews a second"
    size = f"{large_file.stat().st_size / 1e9:.1f} GB of CSV, built-in model, output discarded"
    case = "`predict`, 2 million reviews"
    yield Result(
        case,
        large.seconds,
        "fastText script",
        peer.seconds + 9 * max(peer.seconds - start.seconds, 0),
        3,
        note=f"{size}; {speed}. The peer's time is scaled up from 200,000, less its start-up",
    )
    yield Result("`predict`, 200,000 reviews", small.seconds, "fastText script", peer.seconds)
    yield Result(f"{case}, growth", large.seconds, "11 × our 200,000", 11 * small.seconds, 1)
    yield Result(f"{case}, peak memory", large.peak_mb, "the budget", 1000, 1, "MB")
    yield Result(f"{case}, memory growth", large.peak_mb, "our 200,000", small.peak_mb, 0.8, "MB")

    frame = pl.read_csv(small_file)
    for name, suffix, write in [
        ("JSON Lines", ".jsonl", frame.write_ndjson),
        ("Parquet", ".parquet", frame.write_parquet),
    ]:
        write(path := small_file.with_suffix(suffix))
        other = bench.process([SENTIRULE, "predict", path])
        path.unlink()
        case = f"`predict`, 200,000 reviews from {name}"
        yield Result(case, other.seconds, note=f"peak {other.peak_mb:,.0f} MB")


def _fasttext(bench: Bench, *paths: Path) -> list[Process]:
    lines, model = bench.folder / "scale-fasttext.txt", bench.folder / "scale-fasttext.bin"
    examples = pl.read_csv(paths[-1], n_rows=25_000).select("label", "text").rows()
    lines.write_text("".join(f"__label__{a} {' '.join(b.lower().split())}\n" for a, b in examples))
    bench.python(FASTTEXT_TRAIN, lines, model)
    return [bench.python(FASTTEXT_STREAM, path, model) for path in paths]


def _aspects(bench: Bench, large_file: Path, warm: Path) -> Iterator[Result]:
    small_file = bench.folder / "made-aspects.csv"
    pl.read_csv(large_file, n_rows=bench.size(CHUNK) // 4).write_csv(small_file)
    _, small, large = (
        bench.process([SENTIRULE, "aspects", "predict", f]) for f in (warm, small_file, large_file)
    )
    case = "`aspects predict`, 100,000 reviews, peak memory"
    note = f"{large.seconds:.1f} s"
    yield Result(case, large.peak_mb, "our 25,000", small.peak_mb, 0.8, "MB", note)


def _train(bench: Bench, path: Path) -> Process:
    model = path.with_suffix(".sentirule")
    return bench.process([SENTIRULE, "train", path, "-o", model, "--prior", "none"])


def _training(bench: Bench, small_file: Path, large_file: Path) -> Iterator[Result]:
    small, large = _train(bench, small_file), _train(bench, large_file)
    frame, test = pl.read_csv(small_file), bench.imdb("test")
    models = [sentirule.load(f.with_suffix(".sentirule")) for f in (small_file, large_file)]
    models.append(sentirule.RuleClassifier(prior=None).fit(frame["text"], frame["label"]))
    streamed, most, in_memory = (
        (model.predict(test["text"]) == test["label"].to_numpy()).mean() for model in models
    )
    note = f"IMDb test accuracy {streamed:.1%}, and {in_memory:.1%} from `fit` in memory"
    yield Result("`train`, 100,000 reviews", small.seconds, note=note)
    case, note = "`train`, 1 million reviews", f"IMDb test accuracy {most:.1%}"
    yield Result(case, large.seconds, "12 × our 100,000", 12 * small.seconds, 1, note=note)
    yield Result(f"{case}, peak memory", large.peak_mb, "the budget", 4000, 1, "MB")
