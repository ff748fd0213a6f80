"""A day's flour order for three bakeries, in PuLP. Writes plan.lp and strike.lp here."""

import pulp

# The most truckloads that each mill sends in a day.
MILLS = {"north": 4, "river": 4, "valley": 3, "coast": 5}
MILLS_IN_A_STRIKE = MILLS | {"north": 0, "coast": 2}
# Tonnes on a usual day. The history gives each day's own.
DEMANDS = {"centre": 30.0, "harbour": 22.0, "airport": 16.0}
TONNES_A_TRUCK = 8
# For a tonne. These are known, while a truckload's price is known only once it has come.
WHOLESALER_PRICE = 95
VAN_COST = 12
STORAGE_COST = 6


def model(mills: dict[str, int], demands: dict[str, float]) -> pulp.LpProblem:
    plan = pulp.LpProblem("flour", pulp.LpMinimize)
    trucks = plan.add_variable_dicts("trucks", (mills, demands), 0, cat="Integer")
    wholesale = plan.add_variable_dicts("wholesale", demands, 0)
    stored = plan.add_variable_dicts("stored", demands, 0)
    routes = [(a, b) for a in demands for b in demands if a != b]
    van = {(a, b): plan.add_variable(f"van_{a}_{b}", 0, 3) for a, b in routes}

    plan += (
        WHOLESALER_PRICE * pulp.lpSum(wholesale.values())
        + STORAGE_COST * pulp.lpSum(stored.values())
        + VAN_COST * pulp.lpSum(van.values())
    )
    for mill, most in mills.items():
        plan += pulp.lpSum(trucks[mill].values()) <= most, f"mill[{mill}]"
    for bakery, demand in demands.items():
        delivered = TONNES_A_TRUCK * pulp.lpSum(trucks[mill][bakery] for mill in mills)
        by_van = pulp.lpSum(van[b, bakery] - van[bakery, b] for b in demands if b != bakery)
        supply = delivered + by_van + wholesale[bakery] - stored[bakery]
        plan += supply == demand, f"demand[{bakery}]"
    return plan


if __name__ == "__main__":
    model(MILLS, DEMANDS).writeLP("plan.lp")
    model(MILLS_IN_A_STRIKE, DEMANDS).writeLP("strike.lp")
