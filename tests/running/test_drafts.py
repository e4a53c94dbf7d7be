"""Unfinished sequences in the journal."""

import pytest

from frr.engines.interface import Generate, Generation
from frr.running.drafts import Drafts
from frr.storage.journal import Journal
from frr.traces.archive import ArchivedTrace

IDENTITY = {"engine": "transformers", "device": "cpu", "dtype": "float32"}


def request(limit=8, **sampling):
    return Generate(tokens=[1, 2], max_tokens=limit, **sampling)


@pytest.fixture
def opened(tmp_path):
    """Return a function that opens the drafts as a new job would."""
    return lambda one, *archived: Drafts(Journal(tmp_path), IDENTITY, None, [one], archived)


def write(drafts, *checkpoints, stopped=False):
    [key] = drafts.unfinished()
    for tokens in checkpoints:
        drafts.extend({key: tokens}, stopped and tokens == checkpoints[-1])


def goes_on_from(drafts):
    return [list(one.tokens) for one in drafts.unfinished().values()]


def test_each_job_goes_on_from_the_last_checkpoint(opened):
    write(opened(request()), [3], [3, 4])
    second = opened(request())
    assert goes_on_from(second) == [[1, 2, 3, 4]]
    write(second, [5], [5, 6], stopped=True)
    assert goes_on_from(third := opened(request())) == []
    assert third.latest()[0].within(request()) == Generation([3, 4, 5, 6], truncated=False)


def test_a_higher_limit_continues_a_cut_trace_and_a_lower_one_cuts_it(opened):
    write(opened(request(4)), [3, 4])
    assert goes_on_from(opened(request(4))) == []
    write(opened(request(8)), [5], stopped=True)
    for limit, expected in ((4, ([3, 4], True)), (5, ([3, 4, 5], False)), (99, ([3, 4, 5], False))):
        assert goes_on_from(drafts := opened(request(limit))) == []
        assert drafts.latest()[0].within(request(limit)) == Generation(*expected)


@pytest.mark.parametrize("change", [{"seed": 1}, {"top_k": 5}, {"min_p": 0.1}, {"top_p": 0.5}])
def test_other_sampling_starts_afresh(opened, change):
    write(opened(request(temperature=1)), [3])
    assert goes_on_from(opened(request(temperature=1, **change))) == [[1, 2]]


def test_two_copies_that_part_ways_are_never_spliced_and_the_first_to_finish_wins(opened):
    first, second = opened(request()), opened(request())
    write(first, [3, 4])
    write(second, [3, 9], [3, 9, 9])
    assert goes_on_from(opened(request())) == [[1, 2, 3, 9, 9]]
    write(first, [3, 4, 5], stopped=True)
    write(second, [3, 9, 9, 9, 9], stopped=True)
    assert first.latest()[0].tokens == second.latest()[0].tokens == [3, 4, 5]


def test_an_archived_trace_wins_over_the_journal_and_keeps_its_engine(opened):
    write(opened(request()), [9, 9, 9], stopped=True)
    where = {"key": "", "puzzle": 0, "sample": 0, "prompt": [1, 2]}
    archived = ArchivedTrace(**where, response=[3], stopped=False, engines=("vllm",))
    drafts = opened(request(), archived)
    assert goes_on_from(drafts) == [[1, 2, 3]]
    write(drafts, [4], stopped=True)
    [draft] = opened(request(), archived).latest()
    assert (draft.tokens, draft.engines) == ([3, 4], {"vllm", "transformers on cpu in float32"})
