"""The built-in `cam` on resnet50, as a method file on timm's network."""

import timm
import torch

import wsol_dist


class TimmCam(wsol_dist.Method):
    def __init__(self, classes: int) -> None:
        super().__init__()
        network = timm.create_model("resnet50", num_classes=classes)
        network.layer4[0].conv2.stride = network.layer4[0].downsample[0].stride = (1, 1)  # For 14x14 maps.
        for name, part in network.named_children():  # Under the names of the built-in method's checkpoints.
            self.add_module(name, part)
        self.to(memory_format=torch.channels_last)

    def forward(self, images: torch.Tensor) -> dict[str, torch.Tensor]:
        features = self.maxpool(self.act1(self.bn1(self.conv1(images))))
        features = self.layer4(self.layer3(self.layer2(self.layer1(features))))
        output = {"logits": self.fc(features.mean((2, 3)))}
        if not self.training:
            output["maps"] = torch.einsum("nfhw,cf->nchw", features, self.fc.weight)
        return output

    def head(self) -> list[torch.nn.Parameter]:
        return [*self.layer4.parameters(), *self.fc.parameters()]
