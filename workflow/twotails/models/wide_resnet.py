"""WideResNet (Zagoruyko and Komodakis, 2016) without dropout, as in the long-tails paper."""

from torch import Tensor, nn


class GlobalMean(nn.Module):
    """Unlike adaptive pooling, its backward pass is deterministic on CUDA."""

    def forward(self, maps: Tensor) -> Tensor:
        return maps.mean(dim=(2, 3))


class PreActivationBlock(nn.Module):
    def __init__(self, in_channels: int, out_channels: int, stride: int) -> None:
        super().__init__()
        self.activate = nn.Sequential(nn.BatchNorm2d(in_channels), nn.ReLU(inplace=True))
        self.body = nn.Sequential(
            nn.Conv2d(in_channels, out_channels, 3, stride, padding=1, bias=False),
            nn.BatchNorm2d(out_channels),
            nn.ReLU(inplace=True),
            nn.Conv2d(out_channels, out_channels, 3, padding=1, bias=False),
        )
        keeps_shape = stride == 1 and in_channels == out_channels
        self.project = (
            None if keeps_shape else nn.Conv2d(in_channels, out_channels, 1, stride, bias=False)
        )

    def forward(self, maps: Tensor) -> Tensor:
        activated = self.activate(maps)
        return self.body(activated) + (maps if self.project is None else self.project(activated))


def wide_resnet(channels: int, classes: int, *, depth: int = 28, width: int = 10) -> nn.Module:
    layers: list[nn.Module] = [nn.Conv2d(channels, 16, 3, padding=1, bias=False)]
    channels = 16
    for group_channels, stride in ((16 * width, 1), (32 * width, 2), (64 * width, 2)):
        for block in range((depth - 4) // 6):
            layers.append(PreActivationBlock(channels, group_channels, 1 if block else stride))
            channels = group_channels
    network = nn.Sequential(
        *layers,
        nn.BatchNorm2d(channels),
        nn.ReLU(inplace=True),
        GlobalMean(),
        nn.Linear(channels, classes),
    )
    for layer in network.modules():
        if isinstance(layer, nn.Conv2d):
            nn.init.kaiming_normal_(layer.weight, mode="fan_out", nonlinearity="relu")
    return network
