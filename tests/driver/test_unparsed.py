"""The console says when much of a naming is unparsed."""

from frr.driver.unparsed import unparsed_lines
from frr.scoring.scores import ScoredTrace
from frr.storage.records import write_records


def shard(path, naming, details, correct):
    scored = [{"outcome": "unparsed", "detail": detail} for detail in details]
    scored += [{"outcome": "correct"}] * correct
    records = [ScoredTrace(**one, puzzle=n, response_tokens=9) for n, one in enumerate(scored)]
    about = {"model": "tiny", "family": "boats", "naming": naming, "rewritten": False}
    write_records(path, "scores", {}, records, about)
    return path


def test_a_naming_is_named_only_if_much_of_all_its_shards_is_unparsed(tmp_path):
    clean = [shard(tmp_path / "a", "clean", ["x"], 1), shard(tmp_path / "b", "clean", [], 4)]
    assert not list(unparsed_lines([*clean, shard(tmp_path / "c", "unscored", [], 0)]))
    odd = shard(
        tmp_path / "d", "odd", ["no plan found", "no plan found", "cannot read: 船", "z"], 6
    )
    *lines, advice = unparsed_lines([*clean, odd, tmp_path / "deleted"])
    assert lines == [
        "tiny on boats, naming odd: 4 of 10 answers are unparsed, and count as wrong.",
        "  puzzle 0: no plan found",
        "  puzzle 2: cannot read: 船",
    ]
    assert "`pattern`" in advice


def test_a_models_text_reaches_the_terminal_as_short_plain_lines(tmp_path):
    details = ["red\x1b[31m\r\nbell\x07\x9b\u202e", "row " * 500]
    paths = [shard(tmp_path / str(n), f"random-{n}", details, 0) for n in range(9)]
    lines = list(unparsed_lines(paths))
    assert lines[1] == r"  puzzle 0: red\x1b[31m bell\x07\x9b\u202e"
    assert len(lines) == 11 and lines[-2].startswith("6 more")
    assert all(line.isprintable() and len(line) <= 100 for line in lines)
