"""What each rank does in the tests of several processes. Usage: ranks.py torch FILE, or mpirun ... ranks.py mpi."""

import os
import sys
from collections.abc import Callable
from typing import Any

import pytest
from support import DRAWN, IDS, LOGITS, evaluator_of

import wsol_dist


def check_rank(rank: int, share_of: Callable[[int], list[int]], alone: Any) -> None:
    """`share_of` gives this rank's images among so many, with repeats. `alone` is a group of this rank only."""
    for dataset in ("Boxes", "Masks"):
        whole = evaluator_of(dataset)
        count = len(whole.image_ids)
        whole.update(DRAWN[:count], IDS[:count], LOGITS[:count])
        expected = whole.compute(sync=False)
        assert str(whole.compute(group=alone)) == str(expected)

        evaluator = evaluator_of(dataset)
        share = share_of(count)
        for place, image in enumerate(share):
            is_repeat = place == len(share) - 1 and image < rank
            # A repeat comes in another batch, whose arithmetic rounds otherwise.
            evaluator.update(DRAWN[image] * (1 - 1e-4 * is_repeat), IDS[image], LOGITS[image])
        result = evaluator.compute()
        assert (str(result), result.counts, result.fingerprint) == (
            str(expected),
            expected.counts,
            expected.fingerprint,
        )

        evaluator.reset()
        if rank < 2:
            evaluator.update(DRAWN[rank], IDS[0])
        with pytest.raises(wsol_dist.InputError, match="0.jpg came twice"):
            evaluator.compute()
    with pytest.raises(wsol_dist.InputError, match="one mask rule"):
        evaluator_of("Masks", mask_foreground=255 if rank == 1 else ()).compute()
    print(f"rank {rank} agrees", flush=True)


def check_torch_rank(rank: int, size: int, file: str) -> None:
    import torch

    torch.distributed.init_process_group("gloo", f"file://{file}", rank=rank, world_size=size)
    groups = [torch.distributed.new_group([member]) for member in range(size)]
    check_rank(rank, lambda count: list(torch.utils.data.DistributedSampler(range(count), shuffle=False)), groups[rank])
    torch.distributed.destroy_process_group()


def main() -> None:
    if sys.argv[1] == "torch":
        import torch

        os.environ["GLOO_SOCKET_IFNAME"] = "lo"
        torch.multiprocessing.start_processes(check_torch_rank, (3, sys.argv[2]), nprocs=3, start_method="fork")
        return
    from mpi4py import MPI

    rank, size = MPI.COMM_WORLD.Get_rank(), MPI.COMM_WORLD.Get_size()

    def padded_share(count: int) -> list[int]:
        return [place % count for place in range(rank, count + -count % size, size)]

    check_rank(rank, padded_share, MPI.COMM_SELF)


if __name__ == "__main__":
    main()
