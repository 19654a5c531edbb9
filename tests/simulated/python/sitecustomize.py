"""Makes the PyTorch of a --method_file believe in the simulated GPU."""

import os

if os.readlink("/proc/self/exe").endswith("/simulated/wsol_dist"):
    import torch

    torch.cuda.is_initialized = torch.cuda.is_available = torch.cuda.is_bf16_supported = lambda *_, **__: True
    torch.cuda.manual_seed = lambda _: None  # The device draws from the CPU's generator.
