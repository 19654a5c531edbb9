"""Answers the program's requests, which come as calls of the operator wsol::python. See python_method.cpp."""

import json
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import _wsol_whole_batch as whole_batch
import torch
from _wsol_loading import files_beside, load_class
from _wsol_network import Network, Refusal, seed_everything

Tensors = list[torch.Tensor]
Answer = tuple[dict[str, Any], Tensors]

method_class: Any = None
networks: dict[int, Network] = {}


def load(_: Tensors, path: str) -> Answer:
    global method_class
    method_class = load_class(Path(path))
    facts = {"name": method_class.__name__.lower(), "files": files_beside(Path(path))}
    return facts | {"settings": dict(method_class.settings), "space": dict(method_class.space)}, []


def build(tensors: Tensors, network: int, classes: int, settings: dict[str, Any], seed: int) -> Answer:
    seed_everything(seed, tensors[0].device)
    made = networks[network] = Network(method_class(classes, **settings), classes, like=tensors[0])
    return {"names": list(made.state), "roles": made.roles()}, list(made.state.values())


def loss(tensors: Tensors, network: int, seed: int, batch_size: int, is_alone: bool, statistics_cross: bool) -> Answer:
    images, labels = tensors
    seed_everything(seed, images.device)
    whole_batch.step = whole_batch.Step(len(images), is_alone)
    terms = networks[network].loss(images, labels, len(images) / batch_size, statistics_cross)
    return {"names": list(terms)}, list(terms.values())


def finish_step(_: Tensors, network: int) -> Answer:
    whole_batch.step = None
    networks[network].keep_buffers()
    return {}, []


def predict(tensors: Tensors, network: int) -> Answer:
    whole_batch.step = None
    seed_everything(0, tensors[0].device)
    return {}, networks[network].predict(*tensors)


def forget(_: Tensors, network: int) -> Answer:
    networks.pop(network, None)
    return {}, []


REQUESTS: dict[str, Callable[..., Answer]] = {
    one.__name__: one for one in (load, build, loss, finish_step, predict, forget)
}


def users_traceback(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith("<")]
    return "".join(report.format()).rstrip()


def answer(request: str, tensors: Tensors) -> tuple[str, Tensors]:
    arguments = json.loads(request)
    try:
        facts, results = REQUESTS[arguments.pop("request")](tensors, **arguments)
        return json.dumps(facts, allow_nan=False), results
    except Refusal as refusal:
        return json.dumps({"refusal": str(refusal)}), []
    except BaseException as error:  # SystemExit too, which would end one rank alone.
        return json.dumps({"exception": users_traceback(error)}), []


plain_backward = torch.autograd.function.BackwardCFunction.apply


def backward_with_traceback(context: Any, *gradients: torch.Tensor) -> Any:
    """Autograd passes on only the message of what a backward function raises."""
    try:
        return plain_backward(context, *gradients)
    except Exception as error:
        raise RuntimeError(users_traceback(error)) from None


torch.autograd.function.BackwardCFunction.apply = backward_with_traceback
library = torch.library.Library("wsol", "IMPL")
library.impl("python", answer, "CompositeImplicitAutograd")
