"""Write the texts of the word-learning studies, from resources/words/sentences.yaml.

A text has several rounds. Each round uses every noun once, in a new order, in a sentence that the
text has not used before.
"""

import csv
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from ruamel.yaml import YAML

FOLDER = Path(__file__).parents[1] / "resources" / "words"
TEXTS, ROUNDS = 40, 8


def one_text(sentences: Mapping[str, Sequence[str]], rng: random.Random) -> str:
    drawn = {noun: rng.sample(each, ROUNDS) for noun, each in sentences.items()}
    return " ".join(
        drawn[noun][turn].replace("_", noun)
        for turn in range(ROUNDS)
        for noun in rng.sample(list(drawn), len(drawn))
    )


def main() -> None:
    for name, sentences in YAML(typ="safe").load(FOLDER / "sentences.yaml").items():
        rng = random.Random(name)
        with (FOLDER / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            rows = [[one_text(sentences, rng)] for _ in range(TEXTS)]
            csv.writer(file, lineterminator="\n").writerows([["text"], *rows])


if __name__ == "__main__":
    main()
