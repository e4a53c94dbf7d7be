"""Share one machine's GPUs among the jobs that run on it."""

import os
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from frr.base import log
from frr.errors import InputError

_held: list[BaseFileLock] = []


def claim_gpus(count: int) -> None:
    """Wait for `count` GPUs that no other frr job holds, and hide the rest until this one exits.

    Snakemake counts GPUs but does not assign them, so local jobs would all take the first.
    """
    if _held:  # An earlier job of this pack has already claimed them.
        return
    available = torch.cuda.device_count()
    if available < count:
        raise InputError(
            f"the model's registry entry asks for {count} GPU(s), and this job sees {available}. "
            "Lower its `gpus`, or set `engine.device: cpu`."
        )
    listed = os.environ.get("CUDA_VISIBLE_DEVICES")
    names = listed.split(",")[:available] if listed else [str(n) for n in range(available)]
    # Each SLURM allocation numbers its GPUs from 0.
    scope = f"frr-{os.getuid()}-{os.environ.get('SLURM_JOB_ID', 'local')}"
    locks = {name: FileLock(Path(tempfile.gettempdir(), f"{scope}-gpu-{name}")) for name in names}
    log.info("claiming %d of GPUs %s", count, ",".join(names))
    # Only one job claims at a time. Otherwise two could each hold half of what they need.
    with FileLock(Path(tempfile.gettempdir(), f"{scope}-gpus")):
        while True:
            for lock in locks.values():
                if not lock.is_locked and sum(each.is_locked for each in locks.values()) < count:
                    with suppress(Timeout):
                        lock.acquire(blocking=False)
            taken = [name for name in names if locks[name].is_locked]
            if len(taken) == count:
                break
            time.sleep(1)
    _held.extend(locks.values())
    os.environ["CUDA_VISIBLE_DEVICES"] = ",".join(taken)
