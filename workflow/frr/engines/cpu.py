"""Speed up CPU inference with the fastest dtype and with weights packed for matrix products."""

from typing import Any

import torch
from torch import nn

# With fewer weights than this, calling oneDNN takes longer than the product itself.
_PACKED_FROM = 1 << 16
_TYPICAL_ROWS = 32
# Half of float16's smallest step. Only near-zero weights are rounded, and by at most this much.
_FLOAT16_ERROR = 2**-25


def has_bfloat16() -> bool:
    """Whether this CPU multiplies bfloat16 natively. If it does not, float32 is faster."""
    return bool(torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported())


class PackedLinear(nn.Module):
    """A linear layer that packs its weights once, where `nn.Linear` packs them at every call."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.in_features, self.bias = linear.in_features, linear.bias
        weight = linear.weight.data
        self.in_float16 = _fits_float16(weight)
        if self.in_float16:
            self._packed = torch.ops.quantized.linear_prepack_fp16(weight, self.bias)
        else:
            self._packed = torch.ops.mkldnn._reorder_linear_weight(weight, _TYPICAL_ROWS)

    def forward(self, states: torch.Tensor) -> Any:
        if self.in_float16:
            return torch.ops.quantized.linear_dynamic_fp16(states, self._packed)
        return torch.ops.mkldnn._linear_pointwise(states, self._packed, self.bias, "none", [], "")


def _fits_float16(weight: torch.Tensor) -> bool:
    """Whether FBGEMM can store these float32 weights in half the memory, and lose nothing.

    That holds for a checkpoint that was published in 16 bits. The products stay in float32.
    """
    return (
        weight.dtype == torch.float32
        and torch.backends.quantized.engine in ("x86", "fbgemm")
        and float((weight.half() - weight).abs_().max()) <= _FLOAT16_ERROR
    )


def pack_linear_layers(model: nn.Module) -> None:
    """Replace the model's large linear layers with packed ones, for inference on a CPU.

    The model can then no longer be moved, saved or trained.
    """
    dtypes = [torch.float32, torch.bfloat16] if has_bfloat16() else [torch.float32]
    if not torch.backends.mkldnn.is_available():
        return
    # Look layers up by name, so that each layer's old weights are freed before the next is packed.
    for name in [name for name, module in model.named_modules() if type(module) is nn.Linear]:
        linear: Any = model.get_submodule(name)
        if linear.weight.numel() >= _PACKED_FROM and linear.weight.dtype in dtypes:
            model.set_submodule(name, PackedLinear(linear))
