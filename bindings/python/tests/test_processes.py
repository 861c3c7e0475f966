"""Pickling, other processes, other threads and Ctrl-C."""

import multiprocessing
import pickle
import subprocess
import sys
from typing import TypeVar

import pytest

from jostle import Error, Shape, World, Worlds

T = TypeVar("T")


def shipped(value: T) -> T:
    copy: T = pickle.loads(pickle.dumps(value))
    return copy


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_world_runs_on_in_another_process(method: str) -> None:
    world = World.builtin("pile", 2000)  # Large enough to start the pool, which a forked child then lacks.
    world.step(5)
    with multiprocessing.get_context(method).Pool(1) as pool:
        there = pool.apply_async(World.step, (world, 10)).get(timeout=120)
        assert pool.apply(World.hash, (world,)) == world.hash()
    here = world.step(10)
    assert (there.pairs, there.contacts) == (here.pairs, here.contacts)


def test_pickled_worlds_keep_their_states_and_their_starts() -> None:
    starts = [World.builtin("pile", bodies) for bodies in (10, 20)]
    worlds = Worlds(starts)
    worlds.step(10)
    copy = shipped(worlds)
    for each in (worlds, copy):
        each.step(10)
    copy.reset([0])
    assert [copy[0].hash(), copy[1].hash()] == [starts[0].hash(), worlds[1].hash()]


def test_shapes_snapshots_and_errors_pickle() -> None:
    shape = Shape.compound([Shape.capsule(1, 0.1).part(angle=0.3, friction=0), Shape.polygon([(0, 0), (1, 0), (0, 1)])])
    assert shipped(shape) == shape
    world, other = World.builtin("soft", 50), World()
    other.restore(shipped(world.snapshot()))
    assert other.hash() == world.hash()
    with pytest.raises(Error) as caught:
        World(dt=0)
    assert (shipped(caught.value).kind, shipped(caught.value).place) == ("invalid", "dt")


# The other thread interrupts only once it has found the world busy, which it cannot unless the GIL is released.
INTERRUPTED = """
import signal, threading, jostle
signal.signal(signal.SIGINT, signal.default_int_handler)
world = {}

def interrupt():
    while True:
        try:
            repr(world)
        except RuntimeError:
            return signal.raise_signal(signal.SIGINT)

threading.Thread(target=interrupt).start()
try:
    world.step(10**15)
except KeyboardInterrupt:
    world.step()
    print("interrupted")
"""


@pytest.mark.parametrize("world", ["jostle.World()", "jostle.Worlds.repeat(jostle.World(), 4)"])
def test_other_threads_run_during_a_step_and_ctrl_c_stops_it(world: str) -> None:
    done = subprocess.run(
        [sys.executable, "-c", INTERRUPTED.format(world)], capture_output=True, text=True, timeout=120
    )
    assert done.stdout == "interrupted\n", done.stderr
