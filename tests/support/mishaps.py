"""Runs a job's real command, and strikes it or its files. Forking saves importing torch."""

import multiprocessing
import os
import re
import resource
import shlex
import signal
import sys
from pathlib import Path

from frr.stages.__main__ import main
from frr.storage.hdf5 import open_hdf5

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    ["transformers.models.qwen2.modeling_qwen2", "frr.engines.hf.engine", "frr.stages.intervene"]
)
MISHAPS = {
    "SIGKILL": lambda step: os.kill(os.getpid(), signal.SIGKILL),
    "SIGTERM": lambda step: os.kill(os.getpid(), signal.SIGTERM),
    # From then on the kernel cuts short or refuses each write, as a full disk does.
    "full disk": lambda step: resource.setrlimit(resource.RLIMIT_FSIZE, (step % 500, -1)),
}


def flip_bit(path, bit):
    content = bytearray(path.read_bytes())
    content[bit // 8] ^= 1 << bit % 8
    path.write_bytes(content)


def flip_in_sums(dump):
    """In the exponent of the first number."""
    with open_hdf5(dump, "dump") as file:
        offset = file["depth/sums"].id.get_offset()
    flip_bit(dump, 8 * offset + 29)


class Command:
    """One job, to be run without Snakemake."""

    def __init__(self, folder, line):
        self.folder, self.words = folder, shlex.split(line)
        self.stage = self.words[0]

    def __getattr__(self, option):
        """The path that an option gives, such as `out`, `log` or `journal`."""
        return self.folder / self.words[self.words.index(f"--{option}") + 1]

    def start(self, *mishap):
        return Attempt(self.folder, self.words, *mishap)


def commands_of(project, *options):
    """Every job of a study, sorted by stage."""
    lines = re.findall(r"python -P -m frr.stages (.*)", project.snakemake("-npF", *options))
    return [Command(project.folder, line) for line in sorted(lines)]


class Attempt:
    """A step is a call or a return in the code that stores results.

    `midway` is the first step after a request was done.
    """

    def __init__(self, folder, words, mishap=None, at=None):
        self._steps, self._computed = _FORKS.RawValue("i"), _FORKS.RawValue("i")
        self._midway = _FORKS.RawValue("i")
        arguments = (folder, words, mishap, at, self._steps, self._computed, self._midway)
        self._process = _FORKS.Process(target=_run, args=arguments)
        self._process.start()

    def wait(self):
        self._process.join(300)
        self.code, self.steps = self._process.exitcode, self._steps.value
        self.computed, self.midway = self._computed.value, self._midway.value
        return self


def _run(folder, words, mishap, at, steps, computed, midway):
    import torch

    def watch(frame, event, _):
        code = frame.f_code
        if event == "call" and code.co_qualname.endswith("Progress.advance"):
            computed.value += 1
            if computed.value == 1:
                midway.value = steps.value + 1
        if code.co_filename.endswith(("/journal.py", "/extents.py", "storage/files.py")):
            steps.value += 1
            if steps.value == at:
                MISHAPS[mishap](at)

    torch.set_num_threads(1)
    os.chdir(Path(folder))
    sys.setprofile(watch)
    sys.exit(main(words))
