"""Many worlds, and the Gymnasium example."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from jostle import Error, Shape, World, Worlds

ROOT = Path(__file__).parents[3]


def mixer() -> World:
    return World.from_json((ROOT / "tests/embed/mixer.json").read_text())


def test_each_world_runs_as_it_would_alone() -> None:
    worlds, alone, random = Worlds.repeat(mixer(), 5), mixer(), np.random.default_rng(1)
    for _ in range(40):
        speeds, forces = random.normal(size=(5, 2)), random.normal(size=(5, 2, 3))
        worlds.set_motor_speeds([0, 1], speeds)
        worlds.apply_forces([7, 4], forces)
        worlds.step()
        alone.set_motor_speeds([0, 1], speeds[3])
        alone.apply_forces([7, 4], forces[3])
        alone.step()
    assert worlds[3].hash() == alone.hash() != worlds[-1].hash()
    assert_array_equal(worlds.read_states(alone.bodies())[3], np.hstack([alone.read_poses(), alone.read_velocities()]))


def test_a_reset_takes_indices_or_a_mask() -> None:
    worlds = Worlds([mixer()] * 4)
    worlds.step(3)
    worlds.reset([2])
    worlds.reset([])
    worlds.step()
    worlds.reset(np.array([True, False, False, False]))
    assert [worlds[index].step_count() for index in range(4)] == [0, 4, 1, 4]
    with pytest.raises(Error, match=r"worlds: must have shape \(4,\)"):
        worlds.reset([True])
    with pytest.raises(Error, match=r"speeds\[2\]\[0\]"):
        worlds.set_motor_speeds([1], [[0.0], [0.0], [np.nan], [0.0]])
    with pytest.raises(IndexError):
        worlds[4]


def test_a_lidar_turns_with_its_body() -> None:
    world = World()
    wall, robot = world.add(Shape.segment((4, -9), (4, 9)), kind="static"), world.add(Shape.circle(0.5))
    worlds = Worlds.repeat(world, 2)
    worlds.write_states([1], [robot], [[(2, 0, -np.pi / 2, 0, 0, 0)]])
    hits = worlds.cast_rays(robot, (0, 0), [(8, 0), (0, 8), (-8, 0)])
    assert_array_equal(hits.body, [(wall, -1, -1), (-1, wall, -1)])
    assert_allclose(hits.fraction, [(0.5, 1, 1), (1, 0.25, 1)], atol=1e-6)
    assert hits.normal.shape == (2, 3, 2)


def test_the_cart_poles_fall_unless_they_are_balanced() -> None:
    example = runpy.run_path(str(ROOT / "bindings/python/examples/cart_pole.py"))
    envs = example["CartPoles"](32)
    for policy, falls in [(example["balance"], False), (lambda observations: np.zeros((32, 1)), True)]:
        observations, _ = envs.reset(seed=0)
        fell = np.zeros(32, dtype=bool)
        for _ in range(300):
            restarted = envs.over
            observations, rewards, terminated, _, _ = envs.step(policy(observations))
            assert observations in envs.observation_space
            assert not (rewards[restarted].any() or terminated[restarted].any())
            fell |= terminated
        assert (fell == falls).all()
