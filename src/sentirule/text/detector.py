"""The table that tells languages apart: naive Bayes on words, made by scripts/build_detector.py."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from sentirule import languages
from sentirule.model_file import Parts, read_model, require, write_model
from sentirule.text import detector_kernels as kernels
from sentirule.text.buffers import Column, utf8
from sentirule.text.detector_kernels import NAT

KIND, FILE_NAME = "detector", "detector.safetensors"
UNKNOWN = "plain"
_SURE_LEAD = 5 * NAT


@dataclass(frozen=True, eq=False)
class Detector:
    """`codes` names the columns of `costs` and `trigrams`. The last is UNKNOWN.

    Row `n` of `costs` is for word `n` of `words`, whose hash `slots` finds. Row 0 is what any
    unlisted word costs, before its trigrams. `commonest` has each language's rows, commonest first.
    """

    codes: list[str]
    letters: np.ndarray
    slots: np.ndarray
    costs: np.ndarray
    trigrams: np.ndarray
    spellings: np.ndarray
    commonest: dict[str, np.ndarray]

    @cached_property
    def words(self) -> list[str]:
        return self.spellings.tobytes().decode().split(" ")

    def find(self, piece: Column, prior: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each text's place in `codes` (or NO_WORDS), and whether the text leaves no doubt.

        `prior` (int16) is what each language costs before a word is read.
        """
        (data, bounds), size = utf8(piece), len(self.codes)
        found, sure = np.empty(len(bounds) - 1, np.int8), np.empty(len(bounds) - 1, np.bool_)
        scratch = np.empty(kernels.LONGEST_WORD + 1, np.int32), *np.empty((2, size), np.int16)
        tables = self.letters, self.slots, self.costs, self.trigrams
        kernels.find_languages((data, bounds), tables, prior, _SURE_LEAD, scratch, (found, sure))
        found[found == kernels.NOT_LATIN] = size - 1
        return found, sure

    def save(self) -> None:
        names = "letters", "slots", "costs", "trigrams", "spellings"
        parts = Parts({"codes": self.codes}, {name: getattr(self, name) for name in names})
        parts.add_child("commonest", Parts({}, self.commonest))
        write_model(languages.FOLDER / FILE_NAME, KIND, parts)


@cache
def detector() -> Detector:
    return read_model(languages.FOLDER / FILE_NAME, _build)


def _build(kind: str, parts: Parts) -> Detector:
    require(kind == KIND, f"it holds a {kind}, not a detector")
    codes = parts.settings["codes"]
    return Detector(
        codes,
        parts.array("letters", np.uint16, kernels.LETTER_TABLE_SIZE),
        parts.array("slots", np.uint32, None),
        parts.array("costs", np.uint8, None, len(codes)),
        parts.array("trigrams", np.uint8, None, len(codes)),
        parts.array("spellings", np.uint8, None),
        parts.child("commonest").arrays,
    )
