"""A small method with all that a module may have which a trainer can get wrong."""

import torch
from torch import nn

import wsol_dist


class Awkward(wsol_dist.Method):
    settings = {"area": 0.1, "width": 8, "noisy": False, "label": "plain"}
    space = {"area": "uniform 0.2 0.3"}

    def __init__(self, classes, area, width, noisy, label):
        super().__init__()
        self.area, self.noisy = area, noisy
        self.stem = nn.Sequential(nn.Conv2d(3, width, 8, 8), nn.BatchNorm2d(width, momentum=0.3), nn.ReLU())
        self.frozen = nn.Conv2d(width, width, 1).requires_grad_(False)
        self.first = nn.Conv2d(width, width, 3, padding=1)
        self.tied = nn.Conv2d(width, width, 3, padding=1)
        self.tied.weight = self.first.weight
        self.unused = nn.Linear(2, 2)
        self.odd_steps = nn.Conv2d(width, width, 1)
        self.drop = nn.Sequential(nn.Dropout2d(0.2), nn.Dropout(0.3))
        self.fc = nn.Conv2d(width, classes, 1)
        self.norm = nn.BatchNorm1d(classes, affine=False, eps=0.1)
        self.register_buffer("steps", torch.tensor(0))

    def forward(self, images):
        features = self.tied(self.first(self.frozen(self.stem(images))).relu())
        if self.training:
            self.steps = self.steps + 1
            if self.steps % 2 == 1:
                features = features + self.odd_steps(features)
            if self.noisy:
                features = features + torch.randn_like(features)
        maps = self.fc(self.drop(features))
        return {"logits": self.norm(maps.view(len(maps), maps.shape[1], -1)).mean(2), "maps": maps}

    def loss(self, output, labels):
        area = self.area * output["maps"].sigmoid().mean()
        return {"class": nn.functional.cross_entropy(output["logits"], labels), "area": area}

    def head(self):
        return self.fc.parameters()
