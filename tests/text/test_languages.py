import shutil
import subprocess
import sys

from sentirule import KernelClassifier, RuleClassifier
from sentirule.languages import FOLDER, profile

TOY = {
    "language.toml": 'name = "Toyish"\nplurals = [["", "lar"]]',
    "common-words.toml": 'common = "zug vek wex"',
    "grammar.toml": """negation_scope = 2
expressions = ""
roles = { negators = "nix" }
rewrites = {}""",
}
TRAIN = """
import pathlib, sys
import sentirule.languages

sentirule.languages.FOLDER = pathlib.Path(sys.argv[1])
from scripts.build_detector import build
from sentirule.classifiers.rule_trainer import RuleTrainer
from sentirule.text.language import get_language

build().save()
texts = ["zug vek gloo", "zug vek brax", "zug nix vek gloo", "zug nix vek brax"] * 10
model = RuleTrainer().fit(texts, ["good", "bad", "bad", "good"] * 10).model_
print(get_language("toyish").code, model.language.code)
print(*model.predict(["gloo", "nix gloo", "brax", "nix wex brax"]))
print(model.predict_frame(["it was the best that we have had"])["status"][0])
"""


def test_a_new_folder_is_a_language_with_its_own_negation(tmp_path):
    shutil.copytree(FOLDER / "en", tmp_path / "en", ignore=shutil.ignore_patterns("*recipe.toml"))
    (tmp_path / "toy").mkdir()
    for name, text in TOY.items():
        (tmp_path / "toy" / name).write_text(text)
    done = subprocess.run([sys.executable, "-c", TRAIN, tmp_path], capture_output=True, text=True)
    assert done.stdout.splitlines() == ["toy toy", "good bad bad good", "other-language"], done


def test_texts_with_no_sign_of_a_language_get_the_same_one_everywhere():
    texts, labels = ["zorp blick", "flam grob"] * 6, [0, 1] * 6
    models = [kind().fit(texts, labels).model_ for kind in (RuleClassifier, KernelClassifier)]
    assert [model.language.code for model in models] == ["en", "en"]


def test_plurals_follow_the_language():
    assert "knives" in profile("en").plurals_of("knife")
    assert "rat" not in profile("en").singulars_of("rates")
    assert "luz" in profile("es").singulars_of("luces")
