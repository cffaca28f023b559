import shutil

import numpy as np
import pytest

from sentirule.errors import InputError
from sentirule.kernel.encoder import SentenceEncoder
from sentirule.model_file import Parts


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


def test_a_relative_folder_is_found_from_elsewhere(tiny_encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tiny_encoder.parent)
    encoder = SentenceEncoder(tiny_encoder.name)
    parts, expected = encoder.to_parts(), encoder.encode(["good"])
    monkeypatch.chdir(tmp_path)
    np.testing.assert_array_equal(SentenceEncoder.from_parts(parts).encode(["good"]), expected)


def test_a_renamed_e5_folder_keeps_its_prefix(encoder, tmp_path):
    folder, expected = shutil.copytree(encoder.name, tmp_path / "mine"), encoder.encode(["good"])
    parts = encoder.to_parts()
    parts.settings["name"] = str(folder)
    np.testing.assert_array_equal(SentenceEncoder.from_parts(parts).encode(["good"]), expected)
    (folder / "README.md").write_text("# E5-small\nEach input should start with 'query: '.")
    np.testing.assert_array_equal(SentenceEncoder(folder).encode(["good"]), expected)


def test_a_file_that_names_only_its_encoder_reads_as_it_did(encoder):
    parts = Parts({"name": encoder.name}, {"probe": encoder.probe})
    found = SentenceEncoder.from_parts(parts).encode(["good"])
    np.testing.assert_array_equal(found, encoder.encode(["good"]))


def test_texts_are_lower_cased_if_the_encoder_asks(tiny_encoder, tmp_path):
    from sentence_transformers import SentenceTransformer
    from transformers import BertTokenizerFast

    folder = tmp_path / "cased"
    SentenceTransformer(str(tiny_encoder)).save(str(folder), create_model_card=False)
    BertTokenizerFast.from_pretrained(tiny_encoder, do_lower_case=False).save_pretrained(folder)
    (folder / "sentence_bert_config.json").write_text('{"do_lower_case": true}')
    np.testing.assert_allclose(*SentenceEncoder(folder).encode(["GOOD Soup", "good soup"]), 1e-4)
