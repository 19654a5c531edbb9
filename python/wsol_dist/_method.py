"""The base class of a method that `wsol_dist --method_file` trains. The program has a copy of this file built in."""

from collections.abc import Iterable, Mapping
from typing import ClassVar

import torch


class Method(torch.nn.Module):
    """A WSOL method, named after its class in lower case.

    It is built as `Subclass(classes, **settings)`. `forward(images)` takes normalised images on the device, and returns
    a dictionary with `logits`, N x classes, and `maps`, N x classes x H x W or N x 1 x H x W for all classes alike.
    """

    settings: ClassVar[Mapping[str, bool | int | float | str]] = {}
    """Each becomes the flag --METHOD_NAME, with this default and of its type."""

    space: ClassVar[Mapping[str, str]] = {}
    """What a sweep draws for some of the settings, as the lines of a search space say it."""

    def loss(self, output: dict[str, torch.Tensor], labels: torch.Tensor) -> torch.Tensor | dict[str, torch.Tensor]:
        """A mean over these images, or several by name, which are added.

        Where images have several classes, `labels` is N x classes of 0 and 1, and otherwise N numbers of classes.
        """
        if labels.dim() == 2:
            return torch.nn.functional.multilabel_soft_margin_loss(output["logits"], labels)
        return torch.nn.functional.cross_entropy(output["logits"], labels)

    def head(self) -> Iterable[torch.nn.Parameter]:
        """The parameters whose learning rate is multiplied by --lr_classifier_ratio."""
        return []
