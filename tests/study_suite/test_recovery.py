"""Model jobs that are killed, run out of disk or run twice at once."""

import json
import random
import re
import shutil
from itertools import cycle
from pathlib import Path

import h5py
import numpy as np
import pytest

from frr.jobs.log import read_status
from frr.storage.hdf5 import open_hdf5
from support.mishaps import MISHAPS, commands_of
from support.project import MODEL_RULES, small_study


@pytest.fixture(scope="module")
def project(finished, tmp_path_factory):
    project = finished.copy(tmp_path_factory.mktemp("recovery"))
    project.configure(small_study() | {"engine": {"batch_size": 2}})
    project.commands = commands_of(project)
    return project


class Job:
    def __init__(self, project, stage):
        command = next(one for one in project.commands if one.stage == stage)
        self.stage, self.start = stage, command.start
        self.out, self.journal, self.log = command.out, command.journal, command.log
        self.forget()
        self.undisturbed = self.start().wait()
        self._expected = self._content()
        self.forget()

    def forget(self):
        self.out.unlink(missing_ok=True)
        shutil.rmtree(self.journal, ignore_errors=True)

    def _content(self):
        """All but the numbers that the make-up of a batch can round otherwise, and then those."""
        if self.out.suffix == ".h5":
            with open_hdf5(self.out, "dump") as file:
                views = [one for one in file.values() if isinstance(one, h5py.Group)]
                sums = np.concatenate([view["sums"][:].ravel() for view in views])
                return [view["counts"][:].tolist() for view in views], sums
        records = [json.loads(line) for line in self.out.read_text().splitlines()[1:]]
        return records, [record.pop("log_likelihood", 0) for record in records]

    def check_output(self):
        exact, rounded = self._content()
        assert exact == self._expected[0]
        np.testing.assert_allclose(rounded, self._expected[1], rtol=1e-4, atol=1e-4)


@pytest.fixture(params=sorted(MODEL_RULES))
def job(project, request):
    return Job(project, request.param)


def test_a_job_struck_at_random_steps_computes_nothing_twice_and_gives_the_same_result(job):
    draws, mishaps = random.Random(job.stage), cycle(MISHAPS)
    struck, resumed, computed = 0, 0, []
    # Random steps alone could all miss the part of a job that resumes.
    at = job.undisturbed.midway
    while struck < 12 or computed:
        attempt = job.start(next(mishaps), at).wait()
        assert attempt.code in (0, 1, 120, -9)
        computed.append(attempt.computed)
        assert sum(computed) <= job.undisturbed.computed
        struck += attempt.code != 0
        at = draws.randrange(1, job.undisturbed.steps) if struck < 12 else None
        if attempt.code == 0 or job.out.exists():
            job.check_output()
        if attempt.code == 0:
            resumed += np.count_nonzero(computed) > 1
            job.forget()
            computed = []
    assert resumed and not [*job.out.parent.glob(".*.partial")]
    assert job.start().wait().computed == job.undisturbed.computed >= 6


def test_attempts_that_fill_the_disk_leave_one_unfinished_copy(project):
    job = Job(project, "dump")
    for share in (0.6, 0.7, 0.1, 0.8, 0.3):
        assert job.start("full disk", int(share * job.undisturbed.steps)).wait().code != 0
        assert len([*job.out.parent.glob(".*.partial")]) == 1
    assert job.start().wait().computed < job.undisturbed.computed
    job.check_output()


@pytest.mark.parametrize("mishap", ["SIGKILL", "SIGTERM"])
def test_a_rollout_killed_in_mid_sequence_writes_no_token_twice(finished, tmp_path, mishap):
    project, study = finished.copy(tmp_path), small_study()
    study["decoding"] |= {"temperature": 1.0, "top_p": 0.99}
    project.configure(study | {"engine": {"checkpoint_seconds": 0}})
    project.commands = commands_of(project)
    job = Job(project, "rollout")

    def tokens_written():
        return int(re.findall(r"(\d+) tokens written", job.log.read_text())[-1])

    whole = tokens_written()
    killed = job.start(mishap, job.undisturbed.steps // 8).wait()
    first = tokens_written()
    assert killed.code != 0 and killed.computed == 0 and first > 50
    assert read_status(job.log).progress.endswith(f"0/6 done, {first} tokens written")
    assert job.start().wait().code == 0
    job.check_output()
    # The step that it died in may have reached the journal, and not the log.
    assert whole - 6 <= first + tokens_written() <= whole


def test_two_copies_at_once_leave_one_good_result(job):
    assert [copy.wait().code for copy in [job.start(), job.start()]] == [0, 0]
    job.check_output()
    assert job.start().wait().computed == 0
    job.check_output()


def test_the_log_says_why_a_job_ended(project):
    job = Job(project, "rollout")
    job.start("SIGTERM", job.undisturbed.steps // 2).wait()
    assert read_status(job.log).event == "stopped" and "/6 done" in read_status(job.log).progress
    [journal] = job.journal.iterdir()
    journal.write_bytes(b"x" + journal.read_bytes())
    assert job.start().wait().code == 2
    assert f"{Path(*journal.parts[-3:])} is damaged at line 1" in read_status(job.log).detail
    job.forget()
    assert job.start().wait().code == 0 and read_status(job.log).event == "finished"
