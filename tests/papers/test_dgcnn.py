"""Our fast layers against their plain forms."""

import pytest
import torch
from torch.nn import functional

from motorseg.networks.papers.layers import Dropout, SpatialTransformer
from motorseg.networks.papers.neighbours import nearest
from motorseg.networks.papers.patches import Attention


@pytest.fixture
def twins(benchmarks):
    """In float64, so that no near tie picks another neighbour, and with norms that scale by both signs."""
    import dgcnn

    torch.manual_seed(0)
    ours, plain = (network.double() for network in dgcnn.twins(k=8))
    for (name, own), theirs in zip(ours.state_dict().items(), plain.state_dict().values(), strict=True):
        if ".norm." in name and own.ndim:
            theirs.copy_(own.uniform_(0.5, 2) if "var" in name else own.normal_())
    ours.backbone.dropout.p = plain.head[2].p = 0
    return ours, plain


def test_predictions_equal_the_plain_form(twins):
    ours, plain = (network.eval() for network in twins)
    points = torch.randn(2, 200, 3, dtype=torch.float64)
    with torch.no_grad():
        torch.testing.assert_close(ours.logits(points), plain(points.mT).mT)


@pytest.mark.parametrize("training", [True, False])
def test_outputs_gradients_and_statistics_equal_the_plain_form(twins, training):
    ours, plain = (network.train(training) for network in twins)
    points, labels = torch.randn(3, 200, 3, dtype=torch.float64), torch.randint(10, (3, 200))
    outputs = ours.logits(points).mT, plain(points.mT)
    torch.testing.assert_close(*outputs)
    for output in outputs:
        functional.cross_entropy(output, labels).backward()
    for own, theirs in zip(ours.parameters(), plain.parameters(), strict=True):
        torch.testing.assert_close(own.grad, theirs.grad.view_as(own))
    for own, theirs in zip(ours.state_dict().values(), plain.state_dict().values(), strict=True):
        torch.testing.assert_close(own, theirs.view_as(own))


def test_it_needs_under_half_the_plain_memory(benchmarks):
    import dgcnn

    batch = torch.randn(1, 2048, 3), torch.randint(10, (1, 2048))
    for training in (True, False):
        ours, plain = (
            dgcnn.peak_megabytes(lambda network=network, training=training: dgcnn.run(network, *batch, training, False))
            for network in dgcnn.twins()
        )
        assert ours < plain / 2


@pytest.mark.parametrize(
    ("count", "width", "k", "dtype"),
    [
        (500, 64, 20, torch.float32),
        (500, 64, 20, torch.bfloat16),
        (333, 3, 1, torch.float32),
        (300, 3, 40, torch.float32),
        (3100, 3, 10, torch.float32),
        (10, 3, 20, torch.float32),
    ],
)
def test_neighbours_are_the_nearest(count, width, k, dtype):
    torch.manual_seed(0)
    # Far from the origin, where distances from bfloat16 products would cancel to nothing.
    points = (torch.randn(2, count, width) + 8).to(dtype)
    rows = nearest(points, k, points[:, :100]) - count * torch.arange(2)[:, None, None]
    distances = torch.cdist(points[:, :100].double(), points.double())
    expected = distances.sort().values[..., :k]
    torch.testing.assert_close(distances.gather(2, rows).sort().values, expected, rtol=0.005, atol=1e-3)
    assert all(len(set(own)) == min(k, count) for own in rows.flatten(0, 1).tolist())


def test_equal_points_still_give_k_neighbours():
    rows = nearest(torch.ones(1, 700, 3), 20)[0]
    assert all(len(set(own)) == 20 for own in rows.tolist())
    assert 0 <= rows.min() <= rows.max() < 700


def test_attention_equals_torchs():
    ours, theirs = Attention(32, feed_forward=False), torch.nn.MultiheadAttention(32, 4, batch_first=True)
    with torch.no_grad():
        theirs.in_proj_weight.copy_(torch.cat([ours.query.weight, ours.key_and_value.weight]))
        theirs.in_proj_bias.copy_(torch.cat([ours.query.bias, ours.key_and_value.bias]))
    theirs.out_proj.load_state_dict(ours.out.state_dict())
    queries, memory = torch.randn(2, 9, 32), torch.randn(2, 5, 32)
    expected = functional.layer_norm(queries + theirs(queries, memory, memory)[0], [32])
    torch.testing.assert_close(ours(queries, memory), expected)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    layer, ones = Dropout(0.35), torch.ones(8, 50_001)
    assert (layer(ones) == 0).float().mean() == pytest.approx(0.35, abs=0.005)
    assert layer(ones).mean() == pytest.approx(1, abs=0.005)
    assert torch.equal(layer.eval()(ones), ones)


def test_the_spatial_transformer_starts_as_the_identity():
    points = torch.randn(1, 50, 3)
    torch.testing.assert_close(SpatialTransformer()(points), (points, torch.eye(3)[None]))
