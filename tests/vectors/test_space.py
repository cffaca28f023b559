import gzip

import numpy as np
import pytest

from sentirule import InputError, WordVectors


@pytest.mark.parametrize(
    ("similarity", "naive"),
    [
        ("cosine", lambda a, b: a @ b / np.linalg.norm(a) / np.linalg.norm(b)),
        ("euclidean", lambda a, b: 1 / (1 + np.linalg.norm(a - b))),
        (lambda a, b: a @ b.T, np.dot),
    ],
)
def test_neighbours_match_a_naive_search(similarity, naive, monkeypatch):
    monkeypatch.setattr("sentirule.vectors.space._BLOCK_CELLS", 1)
    space = WordVectors(map(str, range(40)), np.random.default_rng(0).normal(size=(40, 5)))
    found = space.neighbours([*space.words, "unknown"], 3, similarity)
    assert found.pop("unknown") == []
    for word, own in zip(space.words, space.vectors, strict=True):
        scores = {w: naive(own, v) for w, v in zip(space.words, space.vectors, strict=True)}
        best = sorted(set(scores) - {word}, key=scores.get, reverse=True)[:3]
        assert found[word] == [(other, pytest.approx(scores[other], 1e-4)) for other in best]


def test_small_spaces_zero_vectors_and_accents():
    space = WordVectors(["Pésimo", "nada"], [[1, 0], [0, 0]])
    assert space.neighbours(["pesimo"], 9) == {"pesimo": [("nada", 0.0)]}
    assert WordVectors.from_texts(["hello"]).neighbours(["hello"]) == {"hello": []}


@pytest.mark.parametrize("method", ["ppmi", "lsa", "word2vec"])
def test_built_spaces_put_a_topic_together(method):
    if method == "word2vec":
        pytest.importorskip("gensim")
    topics = [["lens", "zoom", "flash", "photo"], ["shirt", "sleeve", "collar", "cotton"]]
    random = np.random.default_rng(0)
    texts = [" ".join(random.choice(topics[number % 2], 12)) for number in range(2000)]
    space, again = (WordVectors.from_texts(texts, method, dimensions=6) for _ in range(2))
    np.testing.assert_array_equal(space.vectors, again.vectors)
    assert {word for word, _ in space.neighbours(["lens"], 3)["lens"]} == set(topics[0][1:])


BINARY = (
    b"2 2\ngood " + np.float32([1, 2]).tobytes() + "\nmás ".encode() + np.float32([3, 4]).tobytes()
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", "Good 1 2\ngood 9 9\nmás 3 4\n".encode()),
        ("word2vec.vec", "\ufeff2 2\r\ngood 1 2 \r\nmás 3 4 \r\n\r\n".encode()),
        ("word2vec.bin", BINARY),
        ("word2vec.bin.gz", gzip.compress(BINARY)),
    ],
    ids=["glove", "text", "binary", "gzip"],
)
def test_pretrained_files(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    space = WordVectors.from_file(path)
    assert (space.words, space.vectors.tolist()) == (["good", "más"], [[1, 2], [3, 4]])
    assert WordVectors.from_file(path, limit=1).words == ["good"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", b""),
        ("a.txt", b"a 1 2\nb 1\n"),
        ("a.txt", b"a 1 2\nb 1 2 3\n"),
        ("a.txt", b"a 1 nan\n"),
        ("a.txt", b"3 2\na 1 2\n"),
        ("a.txt", BINARY),
        ("a.bin", BINARY[:-1]),
        ("a.bin", b"99999999999 99999999999\n"),
        ("a.gz", b"a 1 2\n"),
    ],
)
def test_damaged_files_are_refused(tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content)
    with pytest.raises(InputError):
        WordVectors.from_file(path)
