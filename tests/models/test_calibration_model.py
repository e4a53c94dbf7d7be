"""The committed calibration model, and the text that it was trained on."""

import json

import pytest

from calibration_corpus import Corpus
from frr.stages.puzzles import PuzzlesJob
from frr.study.config.loading import load_config
from frr.study.study import Study
from support.project import ROOT

STUDY = Study(load_config([ROOT / "config/calibration.yaml"], ROOT / "config/models.yaml"))
FOLDER = ROOT / "resources/calibration"


@pytest.fixture(scope="module")
def corpus():
    return Corpus(STUDY.config)


def test_the_studys_held_out_puzzles_are_not_trained_on(corpus):
    settings = PuzzlesJob.of(STUDY, "blocksworld")
    problems = settings.source.draw(settings.seed)
    held_out = [problems[n] for n in STUDY.held_out(STUDY.config.experiments["symbolic"])]
    trained = {(puzzle.init, puzzle.goal) for puzzle in corpus.puzzles}
    assert (len(held_out), len(trained)) == (60, 1728 - 60)
    assert not trained & {(problem.init, problem.goal) for problem in held_out}


def test_the_committed_weights_were_trained_for_this_study(corpus):
    record = json.loads((FOLDER / "training.json").read_text())
    assert record["held_out"] == corpus.held_out_digest, "run `make retrain`"
    tokenizer = json.loads((FOLDER / "trained/tokenizer.json").read_text())
    assert tokenizer["model"]["vocab"] == corpus.tokenizer.get_vocab()
    assert sum(path.stat().st_size for path in FOLDER.rglob("*")) < 5e6
