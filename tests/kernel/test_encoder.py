import numpy as np
import pytest

from sentirule.errors import InputError
from sentirule.kernel.encoder import SentenceEncoder


@pytest.fixture(scope="module")
def encoder(tiny_encoder):
    return SentenceEncoder(tiny_encoder)


def test_vectors_match_the_library_with_the_e5_prefix(encoder):
    from sentence_transformers import SentenceTransformer

    texts = ["the soups", "bad", "the service was slow, but good.", "bad"]
    library = SentenceTransformer(encoder.name)
    expected = library.encode([f"query: {text}" for text in texts], normalize_embeddings=True)
    np.testing.assert_allclose(encoder.encode(texts), expected, atol=1e-5)


def test_a_long_text_is_encoded_to_its_end(encoder):
    text = "the soup was good " * 20
    found, changed = encoder.encode_tokens([text, text + "bad"])
    assert [text[start:end] for start, end in found.token_spans] == text.split()
    assert not np.allclose(found.vector, changed.vector)


def test_a_span_covers_the_tokens_that_it_overlaps(encoder):
    (found,) = encoder.encode_tokens(["the soups \ud800 was"])
    word, gap = found.span_vectors([4, 3], [9, 4])
    both = found.token_vectors[1:3].sum(axis=0)
    np.testing.assert_allclose(word, both / np.linalg.norm(both), atol=1e-6)
    assert not gap.any()


def test_no_text_gives_no_vector(encoder):
    assert encoder.encode([]).shape == (0, 16)
    assert not encoder.encode(["", " "]).any()


def test_a_changed_or_missing_encoder_is_refused(encoder, tmp_path):
    parts = encoder.to_parts()
    np.testing.assert_array_equal(SentenceEncoder.from_parts(parts).probe, encoder.probe)
    parts.arrays["probe"] = -encoder.probe
    with pytest.raises(InputError, match="not the one"):
        SentenceEncoder.from_parts(parts).encode(["good"])
    with pytest.raises(InputError, match="cannot be loaded"):
        SentenceEncoder(tmp_path / "absent").encode(["good"])
