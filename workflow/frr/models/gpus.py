"""The GPUs that a forecast knows, from their makers' data sheets."""

from typing import Literal, NamedTuple

GpuModel = Literal["a100", "a100-40gb", "b200", "h100", "h200", "l40s"]


class Gpu(NamedTuple):
    """A GPU's memory, memory bandwidth and peak compute."""

    gigabytes: float
    gigabytes_a_second: float
    teraflops: float
    """The rate of dense bfloat16 matrix products."""


GPUS: dict[GpuModel, Gpu] = {
    "a100": Gpu(80, 2039, 312),
    "a100-40gb": Gpu(40, 1555, 312),
    "b200": Gpu(180, 7700, 2250),
    "h100": Gpu(80, 3350, 989),
    "h200": Gpu(140, 4800, 989),
    "l40s": Gpu(45, 864, 362),
}
"""The A100, H100 and H200 are the SXM boards. An L40S keeps 3 of its 48 GB for error correction."""
