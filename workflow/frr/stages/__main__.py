"""Runs one job of a stage, or a pack of them. Each parameter of its function is an option."""

import argparse
import gc
import inspect
import logging
import os
import signal
import socket
import sys
import traceback
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO, get_origin

from pydantic import BaseModel

from frr import __version__
from frr.errors import EngineError, InputError
from frr.jobs.log import WHY_STOPPED, Event, mark
from frr.jobs.packs import PACK_VARIABLE, Pack
from frr.jobs.progress import start_logging
from frr.running.resident import keeping_models
from frr.scoring.scores import read_correctness
from frr.stages import find_stage
from frr.storage.fingerprints import SELECTED_BY, USER_FILES, Fingerprint, fingerprint, read_stored
from frr.storage.hashes import hash_file
from frr.study.catalogue import Catalogue
from frr.study.stage import Stage

_STATUS = {"finished": 0, "refused": 2}


def main(words: Sequence[str] | None = None) -> int:
    """Gives the exit status of this command's own job, even if it leads a pack."""
    words = sys.argv[1:] if words is None else words
    own = _parser().parse_known_args(words)[0]
    console = os.fdopen(os.dup(2), "w")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not own.online:
        os.environ["HF_HUB_OFFLINE"] = "1"
    if not own.pack:
        return _STATUS.get(_attempt(words, console), 1)
    pack = Pack.read(Path(own.pack))
    with keeping_models():
        for job in (job for job in pack.jobs if not job.is_settled()):
            # After any other end the engine cannot be trusted, so the rest wait for a new pack.
            if _attempt(job.command, console) not in _STATUS:
                break
    status = next(job for job in pack.jobs if job.log == own.log).status()
    return _STATUS.get(status.event, 1) if status else 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m frr.stages", allow_abbrev=False)
    parser.add_argument("stage", help="the name of a module in frr.stages")
    parser.add_argument("--stage-version", type=int, required=True)
    parser.add_argument("--log", type=Path, required=True)
    parser.add_argument("--online", action="store_true")
    parser.add_argument("--plugins", nargs="*", default=[])
    parser.add_argument("--pack", default=os.environ.get(PACK_VARIABLE), help="run all of its jobs")
    for name in ("--inputs", "--outputs"):
        parser.add_argument(name, nargs="*", default=[], help="which options hold them, in order")
    return parser


def _attempt(words: Sequence[str], console: TextIO) -> Event:
    """Runs one job, and gives the last word of its log."""
    parser = _parser()
    common = parser.parse_known_args(words)[0]
    common.log.parent.mkdir(parents=True, exist_ok=True)
    sys.stdout.flush()
    # Through the descriptors, so that vLLM's worker processes write to the log as well.
    with common.log.open("a") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    start_logging()
    job = f" as SLURM job {number}" if (number := os.environ.get("SLURM_JOB_ID")) else ""
    mark(common.log, "started", f"on {socket.gethostname()}{job}, with {sys.executable}")
    try:
        stage = find_stage(common.stage)
        for name in {*stage.tracked, *stage.untracked}:
            parser.add_argument(f"--{name}", required=True)
        for name in (*common.inputs, *common.outputs):
            parser.add_argument(f"--{name}", type=Path, nargs="*", required=True)
        _run(stage, vars(parser.parse_args(words)))
    except (Exception, KeyboardInterrupt) as error:
        event, cause = _explain(error)
        mark(common.log, event, cause)
        print(f"Error in {common.stage}: {cause}", file=console, flush=True)
        return event
    mark(common.log, "finished")
    return "finished"


def _explain(error: BaseException) -> tuple[Event, str]:
    if isinstance(error, KeyboardInterrupt):
        return "stopped", WHY_STOPPED
    if isinstance(error, InputError | EngineError):
        return "refused" if isinstance(error, InputError) else "failed", str(error)
    logging.getLogger("frr").error("".join(traceback.format_exception(error)))
    return "failed", f"{type(error).__name__}: {error}"


def _run(stage: Stage, options: Mapping[str, Any]) -> None:
    inputs = {name: options[name] for name in options["inputs"]}
    outputs = [path for name in options["outputs"] for path in options[name]]
    # Hashed before a plug-in is loaded, so that an edit in between cannot go unseen.
    before = [hash_file(path) for path in inputs.get(USER_FILES, [])]
    catalogue = Catalogue(options["plugins"])
    identity = stage.identity(catalogue, options)
    if options["stage_version"] != identity[1]:
        raise InputError("this job's environment has another frr than Snakemake's")
    tracked = {name: options[name] for name in stage.tracked}

    def fingerprint_now() -> Fingerprint:
        scores = [read_correctness([path]) for path in inputs.get(SELECTED_BY, [])]
        return fingerprint(identity, tracked, inputs, read_stored, stage.selection(tracked, scores))

    made_from = fingerprint_now()

    kinds = {name: p.annotation for name, p in inspect.signature(stage.run).parameters.items()}
    arguments = {name: _parse(kinds[name], options[name]) for name in kinds if name in options}
    provenance = {
        "frr": __version__,
        "stage": identity[0],
        "stage_version": identity[1],
        "journal_version": stage.journal_version,
        "fingerprint": made_from._asdict(),
        "arguments": {name: _plain(value) for name, value in arguments.items()},
    }
    given = {"provenance": provenance, "catalogue": catalogue, **arguments}
    stage.run(**{name: given[name] for name in kinds})

    after = [hash_file(path) for path in inputs.get(USER_FILES, [])]
    if before != after or fingerprint_now() != made_from:
        for path in outputs:
            path.unlink(missing_ok=True)
        raise RuntimeError("an input changed while the job was reading it")
    if any(read_stored(path).fingerprint != made_from for path in outputs):
        raise RuntimeError("a job with other settings wrote the same file")


def _parse(kind: Any, given: str | list[Path]) -> Any:
    if get_origin(kind) is list:
        return given
    if isinstance(given, list):
        [path] = given
        return path
    return kind.model_validate_json(given) if issubclass(kind, BaseModel) else kind(given)


def _plain(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    return [str(item) for item in value] if isinstance(value, list) else str(value)


if __name__ == "__main__":
    # Most jobs spend their time on imports, where collections only take time.
    gc.set_threshold(50_000)
    status = main()
    gc.freeze()
    sys.exit(status)
