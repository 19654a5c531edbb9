"""A user's module as the trainer needs it: its tensors, a rank's part of the loss, and maps."""

import random
import sys
from collections.abc import Mapping
from typing import Any

import _wsol_whole_batch as whole_batch
import torch


class Refusal(Exception):
    """The method breaks the interface. The message is all that its author needs."""


def seed_everything(seed: int, device: torch.device) -> None:
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)
    random.seed(seed)
    if "numpy" in sys.modules:
        sys.modules["numpy"].random.seed(seed % 2**32)


def describe(value: object) -> str:
    return f"of shape {list(value.shape)}" if isinstance(value, torch.Tensor) else f"a {type(value).__name__}"


class TouchAll(torch.autograd.Function):
    """Zero, in which every parameter takes part with no gradient, since the ranks sum only what all have reached."""

    @staticmethod
    def forward(context: Any, *parameters: torch.Tensor) -> torch.Tensor:
        return parameters[0].new_zeros([])

    @staticmethod
    def backward(context: Any, _: torch.Tensor) -> tuple[None, ...]:
        return (None,) * len(context.needs_input_grad)


class Network:
    def __init__(self, module: torch.nn.Module, classes: int, like: torch.Tensor) -> None:
        self.name = type(module).__name__
        self.module = module.to(like.device, like.dtype)
        self.classes = classes
        self.state = self.module.state_dict(keep_vars=True)
        for name, value in self.state.items():
            if not isinstance(value, torch.Tensor) or torch.nn.parameter.is_lazy(value):
                raise Refusal(f"{name} of {self.name} must be a tensor whose size is known when the module is built")
            value.data = value.data.clone() if 0 in value.stride() else value.data
        self.trained = [parameter for parameter in self.module.parameters() if parameter.requires_grad]
        if not self.trained:
            raise Refusal(f"{self.name} has no parameter to train")
        for parameter in self.trained:
            parameter.register_hook(self.drop_stand_ins_gradient)
        batch_norm = torch.nn.modules.batchnorm._BatchNorm
        self.has_batch_norm = any(isinstance(part, batch_norm) for part in self.module.modules())
        self.is_channels_last = any(weight.dim() == 4 and not weight.is_contiguous() for weight in self.trained)
        self.mode: bool | None = None

    @staticmethod
    def drop_stand_ins_gradient(gradient: torch.Tensor | None) -> torch.Tensor | None:
        is_stand_in = whole_batch.step is not None and whole_batch.step.images == 0
        return torch.zeros_like(gradient) if is_stand_in and gradient is not None else gradient

    def roles(self) -> list[str]:
        """Of the tensors of `state`. A tied weight is trained under its first name."""
        head = {id(parameter) for parameter in self.module.head()}
        if not head <= {id(parameter) for parameter in self.module.parameters()}:
            raise Refusal(f"{self.name}.head must return parameters of the module, and not layers or copies")
        unseen = {id(parameter) for parameter in self.trained}
        roles = []
        for value in self.state.values():
            roles.append("buffer" if id(value) not in unseen else "classifier" if id(value) in head else "features")
            unseen.discard(id(value))
        return roles

    def forward(self, images: torch.Tensor, is_training: bool) -> Mapping[str, torch.Tensor]:
        if self.mode != is_training:
            self.module.train(is_training)
            self.mode = is_training
        # Code that calls view() works only in the layout that its author chose.
        layout = torch.channels_last if self.is_channels_last else torch.contiguous_format
        output = self.module(images.to(self.trained[0].dtype).contiguous(memory_format=layout))
        if not isinstance(output, Mapping):
            raise Refusal(
                f'{self.name}.forward must return a dictionary with "logits" and "maps"; it is {describe(output)}'
            )
        for name in ["logits"] if is_training else ["logits", "maps"]:
            if name not in output:
                raise Refusal(f'{self.name}.forward returned no "{name}", only: {", ".join(map(str, output))}')
        count, logits, maps = len(images), output["logits"], output.get("maps")
        if not isinstance(logits, torch.Tensor) or logits.shape != (count, self.classes):
            raise Refusal(f'"logits" of {self.name} must be of shape {[count, self.classes]}; it is {describe(logits)}')
        fits = (
            isinstance(maps, torch.Tensor) and maps.dim() == 4 and maps.shape[:2] in ((count, self.classes), (count, 1))
        )
        if not is_training and not fits:
            shape = f"[{count}, {self.classes} or 1, height, width]"
            raise Refusal(f'"maps" of {self.name} must be of shape {shape}; it is {describe(maps)}')
        return output

    def loss(
        self, images: torch.Tensor, labels: torch.Tensor, share: float, statistics_cross: bool
    ) -> dict[str, torch.Tensor]:
        """This rank's part of each named term, and last of their sum, under the empty name."""
        # Made first, it is reached last. Gradients then travel after all statistics, whichever layers a rank has used.
        touch = TouchAll.apply(*self.trained) if statistics_cross and self.has_batch_norm else None
        if len(images) == 0:
            images = (
                torch.linspace(-1, 1, images.shape[-1], device=images.device)
                .to(images.dtype)
                .expand(1, *images.shape[1:])
            )
            labels = labels.new_zeros(1, *labels.shape[1:])
        with torch.autocast(images.device.type, torch.bfloat16, enabled=images.dtype == torch.bfloat16):
            loss = self.module.loss(self.forward(images, is_training=True), labels)
        terms = dict(loss) if isinstance(loss, Mapping) else {"": loss}
        for name, term in terms.items():
            if not isinstance(name, str) or not name.isprintable() or name != name.strip():
                raise Refusal(f"{self.name}.loss must name its terms with plain text, and {name!r} is not")
            if not isinstance(term, torch.Tensor) or term.numel() != 1:
                raise Refusal(
                    f"{self.name}.loss must return a mean, or a dictionary of means; {name or 'it'} is {describe(term)}"
                )
            term = term.reshape([]).to(self.trained[0].dtype)
            terms[name] = term * share if share > 0 else term.nan_to_num(0, 0, 0) * 0
        if not any(term.requires_grad for term in terms.values()):
            raise Refusal(f"{self.name}.loss depends on no parameter; is something detached, or under no_grad?")
        total = sum(terms.values(), TouchAll.apply(*self.trained) if touch is None else touch)
        return {name: term for name, term in terms.items() if name} | {"": total}

    def keep_buffers(self) -> None:
        """The trainer holds the tensors of `state`, so a buffer that was assigned anew goes back into its own."""
        for name, buffer in list(self.module.named_buffers()):
            held = self.state.get(name, buffer)
            if held is buffer:
                continue
            if held.shape != buffer.shape:
                raise Refusal(f"the buffer {name} of {self.name} changed its shape, so no checkpoint could hold it")
            owner, _, member = name.rpartition(".")
            setattr(self.module.get_submodule(owner), member, held.copy_(buffer.detach()))

    @torch.no_grad()
    def predict(self, images: torch.Tensor) -> list[torch.Tensor]:
        output = self.forward(images, is_training=False)
        return [output["logits"], output["maps"]]
