"""The exceptions that frr raises."""


class InputError(ValueError):
    """A setting or file is wrong. The message names the cause, and is shown with no traceback."""


class EngineError(RuntimeError):
    """The model did not compute what was asked of it, so its results cannot be trusted."""


class DamagedFileError(InputError):
    """A stored result is corrupt or incomplete. Snakemake remakes it when it next starts."""
