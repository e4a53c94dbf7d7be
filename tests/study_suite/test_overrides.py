"""Each override of Snakemake: a case that goes right with it, and wrong without it."""

import base64
import json
import os
import shutil

import pytest

from frr.driver.overrides import OVERRIDES
from frr.jobs.log import read_status
from support.project import Project, changed, rules_run, small_study

PUZZLES = "results/small/tasks/blocksworld/puzzles.jsonl"
PROMPTS = "results/small/tasks/blocksworld/prompts/mystery-1.jsonl"
LOG = "results/small/logs/prompts/blocksworld/mystery-1.log"


@pytest.fixture(scope="module")
def prompted(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("overrides"), small_study())
    project.snakemake("--cores", "1", PROMPTS)
    return project


def record_of(project, folder):
    return (
        project.folder / ".snakemake" / folder / base64.urlsafe_b64encode(PROMPTS.encode()).decode()
    )


def is_left_alone(project):
    output = project.snakemake("-n", "--rerun-incomplete", PROMPTS)
    return not rules_run(output) and "metadata" not in output


def recorded_as(**fields):
    """Snakemake's record of the job, as another version of the rules would have left it."""

    def case(project):
        path = record_of(project, "metadata")
        record = json.loads(path.read_text())
        for changes in ({"record_format_version": 1}, fields):
            path.write_text(json.dumps(record | changes))
            if not is_left_alone(project):
                return False
        return True

    return case


def a_changed_setting_is_seen(project):
    project.configure(changed("seed", 1))
    return "puzzles" in rules_run(project.snakemake("-n", PROMPTS))


def a_stale_study_gives_no_report(project):
    project.configure(changed("seed", 1))
    return "up to date before" in project.snakemake(PROMPTS, "--report", "r.html", succeeds=None)


def a_damaged_dump_is_repaired(project):
    dump = next(project.results.glob("dumps/**/*.h5"))
    dump.write_bytes(dump.read_bytes()[:-50])
    return rules_run(project.snakemake("-n", dump.relative_to(project.folder))) == {"dump": 1}


def a_newer_input_reruns_nothing(project):
    shutil.rmtree(project.folder / ".snakemake")
    os.utime(project.folder / PUZZLES, (4e9, 4e9))
    return is_left_alone(project)


def what_an_orphan_finished_is_kept(project):
    record_of(project, "incomplete").write_text('{"external_jobid": null}')
    return is_left_alone(project)


def lost_records_give_no_warning(project):
    shutil.rmtree(project.folder / ".snakemake")
    return is_left_alone(project)


def with_jobs_that(project, statement):
    """Runs the prompts again, in jobs that first run this statement."""
    (project.folder / "mishap.py").write_text(
        "import os, sys\nfrom frr.plugin import Probe\nPROBE = Probe('unused', 'mix')\n"
        f"if 'stages' in sys.argv[0]:\n    {statement}\n"
    )
    project.configure(changed("plugins", ["mishap.py"]))
    return project.snakemake(PROMPTS, "--force", "--cores", "1", "--retries", "1", succeeds=False)


def a_failed_duplicate_deletes_no_result_and_no_log(project):
    with_jobs_that(project, "raise ValueError")
    return (project.folder / PROMPTS).exists() and "finished" in (project.folder / LOG).read_text()


def a_killed_job_is_noted_and_its_result_kept(project):
    with_jobs_that(project, "os.kill(os.getpid(), 9)")
    return (
        read_status(project.folder / LOG).event == "killed" and (project.folder / PROMPTS).exists()
    )


def bad_input_is_not_retried(project):
    return rules_run(with_jobs_that(project, "raise ValueError")) == {"prompts": 1}


def a_dead_runs_lock_is_lifted(project):
    driver = "next(p for p in psutil.Process().parents() if 'snakemake' in p.name())"
    with_jobs_that(project, f"import psutil; {driver}.kill()")
    project.configure(small_study())
    output = project.snakemake(PROMPTS, "--force", "--cores", "1", succeeds=None)
    return "1 of 1 steps (100%) done" in output


def braces_in_a_file_name_are_no_wildcard(project):
    (project.folder / "my {sums}.jsonl").write_text('{"question": "I buy 2.", "answer": 2}')
    family = {"kind": "gsm8k", "source": "my {sums}.jsonl", "puzzles": 1, "namings": ["clean"]}
    short = {key: small_study()[key] for key in ("decoding", "representations")}
    project.configure(
        {"study": "sums", "models": ["calibration"], "families": {"sums": family}} | short
    )
    project.snakemake("results/sums/tasks/sums/puzzles.jsonl", "--cores", "1", succeeds=None)
    return (project.folder / "results/sums/tasks/sums/puzzles.jsonl").exists()


CASES = {
    "check_incomplete": a_changed_setting_is_seen,
    "update_needrun": a_damaged_dump_is_repaired,
    "auto_report": a_stale_study_gives_no_report,
    "output_mintime": a_newer_input_reruns_nothing,
    "incomplete": what_an_orphan_finished_is_kept,
    "has_metadata": lost_records_give_no_warning,
    "metadata": recorded_as(
        params=["'an older command'"],
        input=["an/older/input"],
        code="an older command",
        software_stack_hash="0" * 32,
    ),
    "remove_existing_output": a_failed_duplicate_deletes_no_result_and_no_log,
    "cleanup": a_killed_job_is_noted_and_its_result_kept,
    "restart_times": bad_input_is_not_retried,
    "lock": a_dead_runs_lock_is_lifted,
    "apply_wildcards": braces_in_a_file_name_are_no_wildcard,
}


@pytest.mark.parametrize("installed", [True, False], ids=["with", "without"])
@pytest.mark.parametrize("name", [name for _, name in OVERRIDES])
def test_an_override_is_what_makes_its_case_go_right(request, tmp_path, name, installed):
    project = Project(tmp_path, small_study())
    before = request.getfixturevalue("finished" if name == "update_needrun" else "prompted")
    for part in ("results", ".snakemake"):
        shutil.copytree(before.folder / part, tmp_path / part)
    if not installed:
        (snakefile := tmp_path / "Snakefile").write_text(
            "from frr.driver.overrides import OVERRIDES\n"
            f"del OVERRIDES[next(key for key in OVERRIDES if key[1] == {name!r})]\n"
            + snakefile.read_text()
        )
    assert CASES[name](project) == installed


def test_a_dump_that_is_made_again_captures_nothing_twice(finished, tmp_path):
    project, cell = (
        finished.copy(tmp_path),
        "calibration/calibration/blocksworld/mystery-1/0000-0005",
    )
    project.snakemake(f"results/small/dumps/{cell}.h5", "--force", "--cores", "1")
    first, again = (project.results / f"logs/dump/{cell}.log").read_text().split(" started: ")[1:]
    # The rereading's pass captured them the first time. It counts each trace's four passes.
    assert all("capture: 0 to do, and 6 found" in attempt for attempt in (first, again))
    assert "capture: 24 to do" in (project.results / f"logs/reread/{cell}.log").read_text()
