"""A bakery's morning bake in PuLP, with made-up figures. Writes plan.lp here.

Trays are baked before anyone knows the day's demand. What is sold, and what is left over, follows
from the two.
"""

from typing import NamedTuple

import pulp


class Product(NamedTuple):
    usual_demand: int
    pieces_a_tray: int
    oven_minutes_a_tray: int
    cost: float
    price: float


PRODUCTS = {
    "baguette": Product(180, 12, 9, cost=0.4, price=2.2),
    "sourdough": Product(70, 6, 14, cost=1.1, price=5.5),
    "croissant": Product(220, 20, 8, cost=0.35, price=1.9),
    "roll": Product(300, 30, 7, cost=0.1, price=0.7),
    "tart": Product(40, 8, 12, cost=2.4, price=3.6),
}
USUAL_OVEN_MINUTES = 720


def model() -> pulp.LpProblem:
    plan = pulp.LpProblem("bakery", pulp.LpMaximize)
    trays = {name: plan.add_variable(f"trays_{name}", 0, cat="Integer") for name in PRODUCTS}
    sold = {name: plan.add_variable(f"sold_{name}", 0) for name in PRODUCTS}
    baked = {name: one.pieces_a_tray * trays[name] for name, one in PRODUCTS.items()}

    plan += pulp.lpSum(
        one.price * sold[name] - one.cost * baked[name] for name, one in PRODUCTS.items()
    )
    minutes = pulp.lpSum(one.oven_minutes_a_tray * trays[name] for name, one in PRODUCTS.items())
    plan += minutes <= USUAL_OVEN_MINUTES, "oven"
    for name, one in PRODUCTS.items():
        plan += sold[name] <= baked[name], f"stock_{name}"
        plan += sold[name] <= one.usual_demand, f"demand_{name}"
    return plan


if __name__ == "__main__":
    model().writeLP("plan.lp")
