import export
import highspy
import pytest

import solvent


def small():
    model = highspy.Highs()
    model.silent()
    x, y = model.addVariable(0, 10), model.addIntegral(0, 10)
    model.addConstr(x + y <= 12)
    model.setObjective(x + 7, highspy.ObjSense.kMaximize)
    return model


def with_objectives(*weights):
    model = small()
    for priority, (weight, costs) in enumerate(zip(weights, [[-1, 0], [0, -2]], strict=False)):
        one = highspy.HighsLinearObjective()
        one.weight, one.offset, one.coefficients, one.priority = weight, 1, costs, priority
        one.abs_tolerance = one.rel_tolerance = 0
        model.addLinearObjective(one)
    return model


def test_a_model_trains_as_its_file_does(optimum, trains_as_its_file_does):
    model = export.highspy("plan")
    names = [*(export.ROUND.format(*pair) for pair in export.PAIRS), "inflow", "open"]
    assert solvent.as_program(model).variable_names == names
    trains_as_its_file_does(model, names)
    model.changeObjectiveOffset(7)
    before_solving = solvent.as_program(model).milp
    model.silent()
    model.run()
    for part in (model, model.getModel(), model.getLp()):
        assert solvent.as_program(part).milp == before_solving
    assert optimum(model) == pytest.approx(model.getObjectiveValue())


@pytest.mark.parametrize(("weights", "best"), [((1, 1), -20), ((3, -1), -28), ((2,), -18)])
def test_blended_objectives_are_solved_as_highs_solves_them(optimum, weights, best):
    model = with_objectives(*weights)
    assert optimum(model) == best
    model.run()
    assert optimum(model) == model.getObjectiveValue() == best


def test_a_hessian_is_read_from_the_model_and_its_files(has_the_squares):
    model = highspy.Highs()
    for cost in (-6, 0):
        model.addVariable(0, 9, cost)
    triangular = highspy.HessianFormat.kTriangular.value
    model.passHessian(2, 3, triangular, [0, 2, 3], [0, 1, 1], [4.0, -2.0, 4.0])
    for name in ("squares.lp", "squares.mps"):
        model.writeModel(name)
    has_the_squares(model, "squares.lp", "squares.mps")


def test_what_is_no_single_linear_program_is_refused(refused):
    model = with_objectives(1, 1)
    model.setOptionValue("blend_multi_objectives", False)
    refused(model, "objectives in order of priority")
    model = small()
    model.changeColIntegrality(0, highspy.HighsVarType.kSemiContinuous)
    refused(model, "semi-continuous variable x0")
    model = small()
    model.setOptionValue("solve_relaxation", True)
    refused(model, "solve_relaxation")
    model = small()
    model.cbMipDefineLazyConstraints.subscribe(print)
    refused(model, "lazy constraints")
    scaled = small().getLp()
    scaled.is_scaled_ = True
    refused(scaled, r"HighsLp\.is_scaled_")
