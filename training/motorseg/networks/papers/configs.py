"""The papers' networks as the catalogue knows them."""

from pydantic import Field

from motorseg.networks.network import Network, NetworkConfig, Task
from motorseg.networks.papers.dgcnn import DGCNN
from motorseg.networks.papers.fusion import CNNResidual, Fusion
from motorseg.networks.papers.kernels import KERNELS_PER_CLASS
from motorseg.networks.papers.network import PaperNetwork
from motorseg.networks.papers.pointnet import PointNet
from motorseg.networks.papers.randla import RandLANet
from motorseg.networks.papers.settings import Settings


class DGCNNConfig(Settings):
    stn: bool = False
    patch_attention: bool = False
    kernel_classes: int = Field(default=6, ge=1, le=64)
    """This many classes, from id 0 on, have eight kernels each."""

    def build(self, task: Task) -> Network:
        classes = self.kernel_classes * self.patch_attention
        return PaperNetwork(self, task, DGCNN(self.k, self.stn, classes * KERNELS_PER_CLASS), classes)


class FusionConfig(Settings):
    def build(self, task: Task) -> Network:
        return PaperNetwork(self, task, Fusion(self.k))


class CNNResidualConfig(Settings):
    def build(self, task: Task) -> Network:
        return PaperNetwork(self, task, CNNResidual())


class PointNetConfig(Settings):
    def build(self, task: Task) -> Network:
        return PaperNetwork(self, task, PointNet())


class RandLANetConfig(Settings):
    def build(self, task: Task) -> Network:
        return PaperNetwork(self, task, RandLANet(self.k))


PAPER_NETWORKS: dict[str, type[NetworkConfig]] = {
    "dgcnn": DGCNNConfig,
    "fusion": FusionConfig,
    "cnn-residual": CNNResidualConfig,
    "pointnet": PointNetConfig,
    "randla-net": RandLANetConfig,
}
