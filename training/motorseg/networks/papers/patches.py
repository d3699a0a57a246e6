"""The motor paper's patch attention: learned kernel points, a patch around each, and points that attend to them."""

import torch
from torch import nn

from motorseg.networks.papers.layers import Dense, chain
from motorseg.networks.papers.neighbours import nearest, take

PATCH_WIDTH, PATCH_POINTS = 512, 32
_HEADS = 4


class Attention(nn.Module):
    """Attention and, if asked for, a feed-forward layer; each is added to its input, which is then normed."""

    def __init__(self, width: int, feed_forward: bool = True) -> None:
        super().__init__()
        self.query, self.out = nn.Linear(width, width), nn.Linear(width, width)
        self.key_and_value, self.norm = nn.Linear(width, 2 * width), nn.LayerNorm(width)
        self.feed = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width)) if feed_forward else None
        self.feed_norm = nn.LayerNorm(width) if feed_forward else nn.Identity()

    def forward(self, queries: torch.Tensor, memory: torch.Tensor) -> torch.Tensor:
        parts = self.query(queries), *self.key_and_value(memory).chunk(2, dim=-1)
        heads = zip(*(part.chunk(_HEADS, dim=-1) for part in parts), strict=True)
        # Spelt out, since on a CPU torch's fused attention takes twice as long.
        attended = [(query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1) @ value for query, key, value in heads]
        result = self.norm(queries + self.out(torch.cat(attended, dim=-1)))
        return self.feed_norm(result + self.feed(result)) if self.feed else result


class PatchAttention(nn.Module):
    def __init__(self, kernels: int, point_width: int) -> None:
        super().__init__()
        self.embed, self.among_points = chain(3, 64, 128, 256), Attention(256, feed_forward=False)
        self.score = nn.Sequential(chain(256, 64, 64), nn.Linear(64, kernels, bias=False))
        self.patch, self.widen = chain(6, 128, 256), Dense(256, PATCH_WIDTH)
        self.encoder, self.queries = Attention(PATCH_WIDTH), nn.Linear(point_width, PATCH_WIDTH)
        self.decoders = nn.ModuleList([Attention(PATCH_WIDTH), Attention(PATCH_WIDTH)])

    def forward(self, points: torch.Tensor, features: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """What each point takes from the patches, and the (B, kernels, N) scores that picked them."""
        embedded = self.embed(points)
        scores = self.score(self.among_points(embedded, embedded)).transpose(1, 2)
        kernels, rows = patches_of(points, scores)
        members = take(points, rows)
        patches = self.widen.pooled(self.patch(torch.cat([members - kernels[:, :, None], members], dim=-1)))
        patches, attended = self.encoder(patches, patches), self.queries(features)
        for decoder in self.decoders:
            attended = decoder(attended, patches)
        return attended, scores


def patches_of(points: torch.Tensor, scores: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Each kernel's point, which is the one that scores highest, and the rows of the points around it."""
    kernels = points.take_along_dim(scores.argmax(-1)[..., None], dim=1)
    return kernels, nearest(points, PATCH_POINTS, kernels)
