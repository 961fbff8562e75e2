"""The number format in which a frozen backbone multiplies."""

import torch

from twotails.config.model import Precision


def choose_precision(wanted: Precision, device: torch.device) -> torch.dtype:
    """`auto` takes bfloat16 only where the hardware has it, since emulating it is slow."""
    if wanted != "auto":
        return getattr(torch, wanted)
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        # oneDNN's own check also sees a limit that ONEDNN_MAX_CPU_ISA sets.
        is_native = (
            device.type == "cpu"
            and torch.cpu._is_avx512_bf16_supported()
            and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        )
    return torch.bfloat16 if is_native else torch.float32


def multiplying_in(precision: torch.dtype, device: torch.device) -> torch.autocast:
    """Sums along the network's depth, and its normalisations, stay in float32."""
    return torch.autocast(device.type, torch.bfloat16, enabled=precision == torch.bfloat16)
