"""The client goes on after Ctrl-C, and says what is wrong after a fork. Neither makes it hang."""

import sys

from python_client import run, user_variables

START = """
import multiprocessing, os, random, signal, sys, time, numpy as np, solvent
program = solvent.Program([[5, 3, 2, 1, 4]], row_upper=8, upper=1, integer=True, maximize=True)
values = np.random.default_rng(0).uniform(1, 2, (4, 5))
"""
WITH_LOSS = """
import torch
from solvent.torch import Loss
client = solvent.Client(threads=1)
loss = Loss(client, program)
def compute(loss, scale=1):
    return loss(torch.tensor(values[::-1] * scale), values).item()
"""


def output_of(script, site, folder):
    variables = user_variables(site, folder)
    return run(sys.executable, "-c", START + script, cwd=folder, env=variables, timeout=300)


def test_calls_go_on_wherever_an_interrupt_strikes(site, tmp_path):
    script = """
signal.signal(signal.SIGALRM, signal.default_int_handler)
expected, best = compute(loss), client.solve(program, values).objectives
draws = random.Random(0)
for press in range(400):
    try:
        signal.setitimer(signal.ITIMER_REAL, draws.uniform(1e-4, 3e-3))
        while signal.getitimer(signal.ITIMER_REAL)[0]:
            compute(loss, 2) if press % 4 else client.solve(program, values)
        # The timer reads zero a moment before its signal arrives.
        time.sleep(0.2)
    # Python's own locks may answer an interrupt with the second.
    except (KeyboardInterrupt, RuntimeError):
        pass
    assert compute(loss) == expected
print(all(client.solve(program, values).objectives == best))
"""
    assert output_of(WITH_LOSS + script, site, tmp_path) == "True\n"


def test_a_forked_process_is_refused_and_leaves_its_parent_unharmed(site, tmp_path):
    script = """
expected = compute(loss)
def inherited():
    return compute(loss)
with multiprocessing.get_context("fork").Pool(1) as pool:
    for task in ((inherited,), (compute, (loss,))):
        try:
            pool.apply(*task)
        except solvent.SolventError as error:
            print("spawn" in str(error), flush=True)
for ending in (client.close, lambda: None):
    if os.fork() == 0:
        ending()
        sys.exit()
    print(os.wait()[1], compute(loss) == expected, flush=True)
batches = torch.utils.data.DataLoader(values, batch_size=4, num_workers=1)
print([loss(batch.flip(0), batch).item() == expected for batch in batches])
"""
    lines = output_of(WITH_LOSS + script, site, tmp_path).splitlines()
    assert lines == ["True", "True", "0 True", "0 True", "[True]"]


def test_a_forked_process_may_have_a_client_if_its_parent_has_none_open(site, tmp_path):
    script = """
def best():
    with solvent.Client(threads=1) as client:
        return client.solve(program, [[1, 1, 1, 1, 1]]).objectives[0]
for _ in range(2):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply(best), best(), flush=True)
"""
    assert output_of(script, site, tmp_path) == "3.0 3.0\n" * 2
