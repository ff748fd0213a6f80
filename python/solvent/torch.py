"""Solvent's losses for your own PyTorch network. The trainer computes them, on its workers."""

import hashlib
from collections.abc import Sequence
from typing import Any, Literal, NoReturn, TypeAlias, Unpack

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from solvent.client import Client
from solvent.errors import BadInput, warn
from solvent.inputs import Task, numbers_of
from solvent.loss_stream import KeyedTask, LossStream, as_doubles
from solvent.options import KnownCosts, LossOptions, SolveOptions, loss_setup_of
from solvent.pricing import Pricing
from solvent.program import Program
from solvent.v1.loss_service_pb2 import ComputeLossesRequest, ComputeLossesResponse

Numbers: TypeAlias = torch.Tensor | ArrayLike
Reduction: TypeAlias = Literal["mean", "sum", "none"]


class _WithGradients(torch.autograd.Function):
    """Joins each sample's value and its gradient, both found elsewhere, to autograd."""

    @staticmethod
    def forward(
        context: Any,
        predicted: torch.Tensor,
        values: torch.Tensor,
        gradients: torch.Tensor,
        name: str,
        is_linear_task: bool,
    ) -> torch.Tensor:
        # Only then does a constant gradient have the right derivative.
        context.is_piecewise_linear = is_linear_task and name == "spo-plus"
        context.save_for_backward(gradients)
        # Only its place in the graph is needed. Unlike a saved tensor, it may change in place.
        context.predicted, context.loss_name = predicted, name
        return values.clone()

    @staticmethod
    def backward(
        context: Any, weights: torch.Tensor
    ) -> tuple[torch.Tensor, None, None, None, None]:
        (gradients,) = context.saved_tensors
        if torch.is_grad_enabled() and not context.is_piecewise_linear:
            gradients = _WithoutDerivative.apply(context.predicted, gradients, context.loss_name)
        return weights[:, None] * gradients, None, None, None, None


class _WithoutDerivative(torch.autograd.Function):
    """A gradient that depends on the predictions in a way that the trainer does not report.

    PyTorch's `once_differentiable` would let a Hessian come out as zero.
    """

    @staticmethod
    def forward(context: Any, _: torch.Tensor, gradients: torch.Tensor, name: str) -> torch.Tensor:
        context.loss_name = name
        return gradients.clone()

    @staticmethod
    def backward(context: Any, _: torch.Tensor) -> NoReturn:
        raise NotImplementedError(f"the loss {context.loss_name!r} has no second derivative")


class Loss(torch.nn.Module):
    """Any loss of docs/reference/losses.md, by its name and with its options.

    Without `cost_map` or `cost_names`, there is a cost for each of `variable_names`, in that order,
    and it replaces the variable's coefficient.

    Options such as `noise` are relative to each cost's scale. `scales` gives one number for all the
    costs or one for each; by default they are the mean magnitudes of the first call's true costs.
    """

    def __init__(
        self,
        client: Client,
        program: Task | None,
        name: str = "spo-plus",
        *,
        cost_map: Any = None,
        cost_names: Sequence[str] | None = None,
        known_costs: KnownCosts | None = None,
        scales: Numbers | None = None,
        reduction: Reduction = "mean",
        relax: bool = False,
        seed: int = 0,
        **options: Unpack[LossOptions],
    ):
        super().__init__()
        if reduction not in ("mean", "sum", "none"):
            raise BadInput(f"reduction is {reduction!r}; give 'mean', 'sum' or 'none'")
        self.name = name
        self.scales = None if scales is None else numbers_of("scales", scales)
        # The objectives that the workers have solved for this loss, true optima included.
        self.solves = 0
        self._client = client
        self._reduction = reduction
        self._pricing = Pricing(client, cost_map, cost_names, known_costs)
        self._program = None if program is None else client.read_program(program)
        self._task = KeyedTask.of(self._pricing.task_of(self._program)) if self._program else None
        self._step = 0
        self._state: list[float] = []
        self._warned: set[str] = set()
        self._stream = LossStream(client, loss_setup_of(name, relax, seed, options))
        # A wrong name or option is refused here, and not in the middle of a training loop.
        self._stream.compute([], ComputeLossesRequest())

    @property
    def variable_names(self) -> list[str]:
        return self._program.variable_names if self._program else []

    def extra_repr(self) -> str:
        return repr(self.name)

    def forward(
        self,
        predicted: torch.Tensor,
        true_costs: Numbers | None,
        true_solutions: Numbers | None = None,
        *,
        ids: Numbers | Sequence[str] | None = None,
        programs: Sequence[Task] | None = None,
    ) -> torch.Tensor:
        """`predicted` and `true_costs` are [samples, costs], on any device.

        The trainer keeps each sample's true optimum, and starts its next solve where its last one
        ended. It knows a sample by its entry of `ids` or, without them, by its true costs.
        `programs` gives each sample its own. `true_solutions` are [samples, variables]; with None
        for `true_costs`, they are recorded decisions for a Fenchel-Young loss.
        """
        if not isinstance(predicted, torch.Tensor) or not predicted.is_floating_point():
            raise BadInput("predicted must be a tensor of floating-point numbers")
        costs = _finite("predicted", predicted)
        truth = None if true_costs is None else _finite("true_costs", true_costs)
        if costs.ndim != 2 or not costs.size or (truth is not None and truth.shape != costs.shape):
            raise BadInput(
                f"predicted and true have the shapes {costs.shape} and "
                f"{None if truth is None else truth.shape}; both must be [samples, costs]"
            )
        if truth is None and true_solutions is None:
            raise BadInput("give the true costs, or the recorded decisions as true_solutions")
        tasks = self._tasks_of(programs, *costs.shape)
        request = ComputeLossesRequest(
            task_changes=programs is not None,
            predicted_costs=as_doubles(costs),
            true_costs=as_doubles(truth),
            true_solutions=as_doubles(_solutions_of(true_solutions, tasks)),
            sample_ids=_numbers_of_ids(ids, len(costs)),
            cost_scales=as_doubles(self._scales_of(truth, costs.shape[1])),
            step=self._step,
            state=self._state,
        )
        response = self._stream.compute(tasks, request)
        self.solves += response.solves
        self._look_over(response)
        # A pass without gradients is a validation, and changes neither the noise nor the state.
        if predicted.requires_grad and torch.is_grad_enabled():
            self._step += 1
            self._state = list(response.state)

        predicted = predicted.to(_dtype_of_loss(predicted))

        def beside_predicted(doubles: bytes) -> torch.Tensor:
            on_host = torch.from_numpy(np.frombuffer(doubles, "<f8").copy())
            return on_host.to(predicted.dtype).to(predicted.device)

        gradients = beside_predicted(response.gradients).view(costs.shape)
        values = beside_predicted(response.values)
        is_linear = not any(task.message.milp.quadratic.values for task in tasks)
        losses = _WithGradients.apply(predicted, values, gradients, self.name, is_linear)
        if self._reduction == "none":
            return losses
        return losses.mean() if self._reduction == "mean" else losses.sum()

    def _tasks_of(
        self, programs: Sequence[Task] | None, samples: int, costs: int
    ) -> list[KeyedTask]:
        if programs is None:
            if self._task is None:
                raise BadInput(
                    f"give a program to {type(self).__name__}, or `programs` to this call"
                )
            self._client.connection.host(self._program, may_have_changed=False)
            distinct = [self._task]
            tasks = distinct * samples
        else:
            each = self._client.programs_of(programs)
            if isinstance(each, Program) or len(each) != samples:
                raise BadInput(f"`programs` needs one for each of the {samples} samples")
            by_identity = {
                key: KeyedTask.of(self._pricing.task_of(program, is_one_of_many=True))
                for key, program in {id(program): program for program in each}.items()
            }
            distinct = list(by_identity.values())
            tasks = [by_identity[id(program)] for program in each]
        for task in distinct:
            if (count := task.message.cost_map.cost_count) != costs:
                raise BadInput(f"each sample has {costs} costs, and the program has {count}")
        return tasks

    def _scales_of(self, truth: NDArray[np.float64] | None, count: int) -> NDArray[np.float64]:
        if self.scales is None:
            means = np.ones(count) if truth is None else np.abs(truth).mean(axis=0)
            self.scales = np.where(means > 0, means, means.mean() or 1)
        if self.scales.shape not in ((), (count,)):
            raise BadInput(f"scales has shape {self.scales.shape}; give one number or {count}")
        return self.scales if self.scales.ndim else np.full(count, self.scales)

    def _look_over(self, response: ComputeLossesResponse) -> None:
        """Warns of what went amiss in a batch's solves, once for each kind."""
        for count, text in (
            (response.unbounded_solves, "were unbounded, and were boxed around the true solution"),
            (response.limited_solves, "reached a limit; their best point was used"),
        ):
            if count and text not in self._warned:
                self._warned.add(text)
                warn(f"{count} solves of the loss {text}")


class SPOPlus(Loss):
    """The SPO+ loss of Elmachtoub and Grigas (2022), on whole objectives.

    To minimize, with z* optimal for the true objective c and z optimal for 2 * predicted - c, it is
    the latter objective at z* less that at z. Its gradient is 2 (z* - z).
    """

    def __init__(
        self,
        client: Client,
        program: Task | None = None,
        *,
        reduction: Reduction = "mean",
        relax: bool = False,
        **options: Unpack[SolveOptions],
    ):
        super().__init__(client, program, "spo-plus", reduction=reduction, relax=relax, **options)


def _dtype_of_loss(predicted: torch.Tensor) -> torch.dtype:
    """A loss is in the objective's units, and float16 ends at 65,504."""
    device = predicted.device.type
    in_autocast = torch.amp.is_autocast_available(device) and torch.is_autocast_enabled(device)
    if in_autocast or predicted.dtype == torch.float16:
        return torch.promote_types(predicted.dtype, torch.float32)
    return predicted.dtype


def _finite(field: str, values: Numbers) -> NDArray[np.float64]:
    array = numbers_of(field, values)
    if not np.isfinite(array).all():
        sample = np.argwhere(~np.isfinite(np.atleast_1d(array)))[0][0]
        raise BadInput(f"sample {sample} of {field} is not finite")
    return array


def _solutions_of(solutions: Any, tasks: Sequence[KeyedTask]) -> NDArray[np.float64] | None:
    """One after another, since programs may differ in size."""
    if solutions is None:
        return None
    is_list = isinstance(solutions, list | tuple)
    whole = solutions if is_list else np.atleast_1d(_finite("true_solutions", solutions))
    rows = [numbers_of("true_solutions", row) for row in whole] if is_list else whole
    if [row.shape for row in rows] != [(len(task.message.milp.objective),) for task in tasks]:
        raise BadInput("true_solutions needs a row for each sample, with a value for each variable")
    return np.concatenate(rows)


def _numbers_of_ids(ids: Any, samples: int) -> list[int]:
    """Any id that is not a whole number, such as a date, is hashed to one."""
    if ids is None:
        return []
    given = ids.tolist() if hasattr(ids, "tolist") else list(ids)
    if not isinstance(given, list) or len(given) != samples:
        raise BadInput(f"`ids` needs one for each of the {samples} samples")
    return [
        one
        if type(one) is int and abs(one) < 2**63
        else int.from_bytes(hashlib.sha256(ascii(one).encode()).digest()[:8], signed=True)
        for one in given
    ]
