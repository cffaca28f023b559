import csv
import io
import json
import random
from dataclasses import dataclass

import pytest

from sentirule.cli import main

WORDS = {
    1: ["awful", "broken", "useless"],
    2: ["poor", "flimsy", "slow"],
    3: ["average", "okay", "ordinary"],
    4: ["good", "solid", "handy"],
    5: ["superb", "wonderful", "perfect"],
}
THINGS = ["kettle", "lamp", "case", "cable", "chair", "phone", "desk", "fan", "bag", "clock"]


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def cli(capfd):
    """Run a command in this process."""

    def run(*arguments):
        return Run(main([str(argument) for argument in arguments]), *capfd.readouterr())

    return run


@pytest.fixture(scope="session")
def starred(tmp_path_factory):
    """200 generated reviews, whose adjectives give away their stars."""
    chance, path = random.Random(0), tmp_path_factory.mktemp("reviews") / "starred.csv"
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", "stars", "review"])
        for row in range(200):
            stars = row % 5 + 1
            (one, other), (first, second) = chance.sample(THINGS, 2), chance.sample(WORDS[stars], 2)
            text = f"The {one} is {first}, and the {other} was {second}."
            writer.writerow([f"{row:04}", stars, text])
    return path


@pytest.fixture(scope="session")
def trained(starred):
    """A model file for negative against positive."""
    path = starred.with_name("two.sentirule")
    arguments = ["train", starred, "-o", path, "--classes", 2, "--prior", "none", "--no-extend"]
    assert main(list(map(str, arguments))) == 0
    return path
