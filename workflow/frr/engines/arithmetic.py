"""The arithmetic of an edit, for both engines."""

import torch

from frr.engines.interface import Edit


def apply_edit(edit: Edit, states: torch.Tensor, vectors: torch.Tensor) -> torch.Tensor:
    """Return the edited states.

    Both tensors are float32 [row, width], because a norm can overflow in half precision.
    """
    match edit.operation:
        case "mix":  # Eq. 4
            edited = edit.scale * states + (1 - edit.scale) * vectors
        case "subtract":
            edited = states - edit.scale * vectors
        case "replace":
            edited = edit.scale * vectors
    if edit.rescale:  # Eq. 5
        edited = edited * (states.norm(dim=-1, keepdim=True) / edited.norm(dim=-1, keepdim=True))
    return edited
