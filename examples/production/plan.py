"""A twelve-week production plan in Pyomo, with made-up figures.

Writes plan.lp, strike.lp and the cost map prices.csv here.
"""

import csv
import random

import pyomo.environ as pyo

PLANTS = [f"plant{n}" for n in range(1, 9)]
PRODUCTS = [f"product{n}" for n in range(1, 41)]
WEEKS = [f"week{n}" for n in range(1, 13)]
MATERIALS = [f"material{n}" for n in range(1, 26)]
USUAL_DEMAND = 50
HOURS_A_SHIFT = 20

draws = random.Random(0)
# Each plant makes a product from its own two materials, in its own time.
RECIPES = {
    (plant, product): {
        name: round(draws.uniform(0.5, 1.5), 2) for name in draws.sample(MATERIALS, 2)
    }
    for plant in PLANTS
    for product in PRODUCTS
}
HOURS = {key: round(draws.uniform(0.8, 1.2), 2) for key in RECIPES}


def model(closed: str | None = None) -> pyo.ConcreteModel:
    m = pyo.ConcreteModel()
    m.make = pyo.Var(PLANTS, PRODUCTS, WEEKS, within=pyo.NonNegativeReals)
    m.stock = pyo.Var(PRODUCTS, WEEKS, within=pyo.NonNegativeReals)
    m.short = pyo.Var(PRODUCTS, WEEKS, within=pyo.NonNegativeReals)
    m.shifts = pyo.Var(PLANTS, WEEKS, within=pyo.NonNegativeIntegers, bounds=(0, 18))
    m.overtime = pyo.Var(PLANTS, WEEKS, bounds=(0, 30))
    if closed:
        m.shifts[closed, :].setub(0)
        m.overtime[closed, :].setub(0)

    # The materials' prices are left to the cost map.
    m.cost = pyo.Objective(
        expr=pyo.summation(m.stock)
        + 200 * pyo.summation(m.short)
        + 60 * pyo.summation(m.shifts)
        + 5 * pyo.summation(m.overtime)
    )
    m.wanted = pyo.Param(PRODUCTS, WEEKS, initialize=USUAL_DEMAND, mutable=True)
    m.hours = pyo.Constraint(PLANTS, WEEKS)
    m.demand = pyo.Constraint(PRODUCTS, WEEKS)
    for before, week in zip([None, *WEEKS], WEEKS, strict=False):
        for plant in PLANTS:
            used = sum(HOURS[plant, product] * m.make[plant, product, week] for product in PRODUCTS)
            paid = HOURS_A_SHIFT * m.shifts[plant, week] + m.overtime[plant, week]
            m.hours[plant, week] = used <= paid
        for product in PRODUCTS:
            made = sum(m.make[plant, product, week] for plant in PLANTS)
            from_stock = (m.stock[product, before] if before else 0) - m.stock[product, week]
            supply = made + from_stock + m.short[product, week]
            m.demand[product, week] = supply == m.wanted[product, week]
    return m


def write_cost_map(path: str) -> None:
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["variable", "cost", "multiplier"])
        writer.writerows(
            [f"make[{plant},{product},{week}]", f"price[{material},{week}]", amount]
            for (plant, product), recipe in RECIPES.items()
            for material, amount in recipe.items()
            for week in WEEKS
        )


if __name__ == "__main__":
    with_names = {"symbolic_solver_labels": True}
    model().write("plan.lp", io_options=with_names)
    model(closed="plant1").write("strike.lp", io_options=with_names)
    write_cost_map("prices.csv")
