"""Making safe the command by which Snakemake starts itself again for a job.

Snakemake quotes text with `repr`, so a shell expands `$(...)` in a name that holds an apostrophe.
It also runs `python -m`, in which a file in the study's folder hides the module of that name.
"""

import shlex
from collections.abc import Callable
from typing import Any

from snakemake_interface_executor_plugins import utils
from snakemake_interface_executor_plugins.executors.real import RealExecutor


def _quoted_for_a_shell(
    original: Callable[..., str], value: Any, quote: bool = False, base64_encode: bool = False
) -> str:
    if isinstance(value, str) and quote and not base64_encode:
        return shlex.quote(str(value))
    return original(value, quote=quote, base64_encode=base64_encode)


def _with_a_safe_python(original: Callable[..., str], executor: Any, job: Any) -> str:
    python = executor.get_python_executable()
    safe = f"{shlex.quote(python)} -P -m snakemake --snakefile"
    return original(executor, job).replace(f"{python} -m snakemake --snakefile", safe, 1)


OVERRIDES: dict[tuple[Any, str], Callable[..., Any]] = {
    (utils, "format_cli_value"): _quoted_for_a_shell,
    (RealExecutor, "format_job_exec"): _with_a_safe_python,
}
"""The overrides that `overrides.install` has yet to apply."""
