"""The networks by the names that `--network` and stored models use."""

from motorforge.errors import UserError, suggest
from motorseg.networks.network import NetworkConfig
from motorseg.networks.papers.configs import PAPER_NETWORKS
from motorseg.networks.relief.network import ReliefConfig
from motorseg.networks.upright.network import UprightConfig

NETWORKS: dict[str, type[NetworkConfig]] = {
    "relief": ReliefConfig,
    "upright": UprightConfig,
    **PAPER_NETWORKS,
}


def config_type(name: str) -> type[NetworkConfig]:
    if name not in NETWORKS:
        raise UserError(f"Unknown network '{name}'. {suggest(name, NETWORKS)}")
    return NETWORKS[name]
