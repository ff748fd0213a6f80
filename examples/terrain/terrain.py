"""A convolutional network that learns to find shortest paths from pictures of terrain.

Each made-up map is a grid of grass, forest, water and rock. The network sees only its picture, and
predicts what each cell costs to enter. The loss judges the path that those costs lead to, and
Solvent's workers find that path: the trainer's own threads, the workers of --workers, or those of
the trainer at SOLVENT_TRAINER.
"""

import argparse
import itertools

import numpy as np
import torch
from numpy.typing import NDArray

import solvent
from solvent.torch import Loss

# The cells on a side of a map, and the pixels on a side of a cell.
CELLS, PIXELS = 8, 4
# Grass, forest, water and rock.
COSTS = torch.tensor([1.0, 3.0, 9.0, 5.0])
COLOURS = torch.tensor([[0.4, 0.7, 0.3], [0.1, 0.4, 0.2], [0.2, 0.4, 0.7], [0.5, 0.5, 0.5]])
BATCH = 32


def make_maps(count: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Pictures of [maps, colours, height, width], and costs of [maps, cells]."""
    # Smoothed noise makes patches of each terrain.
    noise = torch.randn(count, len(COSTS), CELLS + 1, CELLS + 1)
    terrain = torch.nn.functional.avg_pool2d(noise, 2, stride=1).argmax(dim=1)
    pixels = terrain.repeat_interleave(PIXELS, dim=1).repeat_interleave(PIXELS, dim=2)
    pictures = COLOURS[pixels].permute(0, 3, 1, 2)
    return pictures + 0.1 * torch.randn(pictures.shape), COSTS[terrain].flatten(1)


def shortest_path() -> tuple[solvent.Program, NDArray[np.float64]]:
    """A unit of flow from corner to corner, and a cost map that charges each move its new cell."""
    cells = list(itertools.product(range(CELLS), repeat=2))
    moves = [
        (start, end)
        for (start, here), (end, there) in itertools.product(enumerate(cells), repeat=2)
        if abs(here[0] - there[0]) + abs(here[1] - there[1]) == 1
    ]
    leaves, enters = (np.eye(len(cells))[list(side)] for side in zip(*moves, strict=True))
    supply = np.zeros(len(cells))
    supply[0], supply[-1] = 1, -1
    flows = solvent.Program((leaves - enters).T, row_lower=supply, row_upper=supply, upper=1)
    return flows, enters


def make_network() -> torch.nn.Module:
    return torch.nn.Sequential(
        torch.nn.BatchNorm2d(3),
        torch.nn.Conv2d(3, 16, PIXELS, stride=PIXELS),
        torch.nn.ReLU(),
        torch.nn.Conv2d(16, 1, 1),
        # With positive costs, no detour pays for itself.
        torch.nn.Softplus(),
        torch.nn.Flatten(),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--loss", default="spo-plus", help="any loss of docs/reference/losses.md")
    parser.add_argument("--epochs", type=int, default=8)
    parser.add_argument("--workers", nargs="*", default=[], metavar="HOST:PORT")
    flags = parser.parse_args()

    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    pictures, costs = (tensor.to(device) for tensor in make_maps(320))
    test_pictures, test_costs = (tensor.to(device) for tensor in make_maps(100))
    program, cost_map = shortest_path()
    network = make_network().to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.02)

    with solvent.Client(workers=flags.workers) as client:

        def report(who: str, predicted: torch.Tensor) -> None:
            regret = solvent.regret(client, program, predicted, test_costs, cost_map=cost_map)
            print(f"{who}: paths on new maps cost {regret.total:.1%} more than the best")

        report("ignoring the picture", torch.ones_like(test_costs))
        loss = Loss(client, program, flags.loss, cost_map=cost_map)
        for epoch in range(1, flags.epochs + 1):
            network.train()
            for batch in torch.randperm(len(pictures)).split(BATCH):
                optimizer.zero_grad()
                loss(network(pictures[batch]), costs[batch], ids=batch).backward()
                optimizer.step()
            report(f"epoch {epoch}", network.eval()(test_pictures))
        print(f"training took {loss.solves} solves")


if __name__ == "__main__":
    main()
