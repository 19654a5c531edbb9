"""Gathering under torch.distributed or mpi4py, neither of which is imported here."""

import sys
from typing import Any, TypeVar

_Value = TypeVar("_Value")


def gather(own: _Value, group: Any) -> list[_Value]:
    """Every rank's value, by rank. Collective. Without a `group`, the ranks are those of the job, if there is one."""
    if hasattr(group, "Get_size"):
        return group.allgather(own)
    distributed = sys.modules.get("torch.distributed")
    if distributed is not None and distributed.is_available() and distributed.is_initialized():
        values = [own] * distributed.get_world_size(group)
        distributed.all_gather_object(values, own, group=group)
        return values
    if group is not None:
        raise TypeError(f"group is {group!r}; expected a process group of torch.distributed or an mpi4py communicator")
    mpi = sys.modules.get("mpi4py.MPI")
    if mpi is not None and mpi.Is_initialized() and not mpi.Is_finalized():
        return mpi.COMM_WORLD.allgather(own)
    return [own]
