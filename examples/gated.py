"""A method of one's own: CAM behind a learnt gate, which is pressed to stay small."""

import timm
import torch
from torch.nn.functional import cross_entropy

import wsol_dist


class Gated(wsol_dist.Method):
    settings = {"area": 0.1, "trunk": "resnet18.a1_in1k", "pretrained": True}  # Flags, such as --gated_area.
    space = {"area": "uniform 0 1"}  # What a sweep draws, beside the protocol's lr.

    def __init__(self, classes: int, area: float, trunk: str, pretrained: bool) -> None:
        super().__init__()
        self.area = area
        self.trunk = timm.create_model(trunk, pretrained=pretrained, features_only=True, out_indices=[-1])
        channels = self.trunk.feature_info.channels()[0]
        self.gate = torch.nn.Conv2d(channels, 1, 3, padding=1)
        self.fc = torch.nn.Conv2d(channels, classes, 1)

    def forward(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        features = self.trunk(images)[0]
        gate = self.gate(features).sigmoid()
        maps = self.fc(features) * gate
        return {"logits": maps.mean((2, 3)), "maps": maps, "gate": gate}

    def loss(self, output: dict[str, torch.Tensor], labels: torch.Tensor) -> dict[str, torch.Tensor]:
        return {"class": cross_entropy(output["logits"], labels), "area": self.area * output["gate"].mean()}

    def head(self) -> list[torch.nn.Parameter]:
        return [*self.gate.parameters(), *self.fc.parameters()]
