"""The WideResNet of the long-tails paper's code.

Unlike the usual one it has biases and torch's own initialisation, strides in a block's second
convolution, and projects a block's input before that is normalised.
"""

from torch import Tensor, nn

from twotails.models.wide_resnet import GlobalMean

LAST_MOMENTUM = 0.9  # In torch that is the weight of the newest batch.


class Block(nn.Module):
    def __init__(self, before: int, after: int, stride: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.BatchNorm2d(before),
            nn.ReLU(inplace=True),
            nn.Conv2d(before, after, 3, padding=1),
            nn.BatchNorm2d(after),
            nn.ReLU(inplace=True),
            nn.Conv2d(after, after, 3, stride, padding=1),
        )
        keeps_shape = stride == 1 and before == after
        self.project = nn.Identity() if keeps_shape else nn.Conv2d(before, after, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        return self.body(maps) + self.project(maps)


def paper_wide_resnet(
    channels: int, classes: int, *, depth: int = 28, width: int = 10
) -> nn.Module:
    layers: list[nn.Module] = [nn.Conv2d(channels, 16, 3, padding=1)]
    before = 16
    for after, stride in ((16 * width, 1), (32 * width, 2), (64 * width, 2)):
        layers.append(Block(before, after, stride))
        layers += [Block(after, after, 1) for _ in range((depth - 4) // 6 - 1)]
        before = after
    return nn.Sequential(
        *layers,
        nn.BatchNorm2d(before, momentum=LAST_MOMENTUM),
        nn.ReLU(inplace=True),
        GlobalMean(),
        nn.Linear(before, classes),
    )
