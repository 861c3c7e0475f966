"""Many worlds."""

import pickle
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


def cart() -> tuple[World, int, int, int, int]:
    """A crate on a floor, with an arm on a servo and a sensor under it."""
    world = World(events=True)
    floor = world.add(Shape.chain([(-9, 0), (9, 0)]), kind="static")
    crate = world.add(Shape.rect(2, 1), position=(0, 0.5), mass=9)
    world.add_part(crate, Shape.circle(0.1), position=(0, -0.5), sensor=True)
    arm = world.add(Shape.capsule(1, 0.1), position=(0, 2), mass=1)
    return world, floor, crate, arm, world.join(crate, arm, "revolute", anchor=(0, 2), motor=(0, 0), spring=(5, 1))


def test_servos_motors_and_what_the_joints_report() -> None:
    world, _, _, _, hinge = cart()
    worlds = Worlds.repeat(world, 3)
    worlds.set_spring_targets([hinge], [[-0.5], [0.25], [0.0]])
    worlds.set_motor_speeds([hinge], [[9.0], [9.0], [1.0]])
    worlds.set_motor_max_forces([hinge], [[0.0], [0.0], [1000.0]])
    worlds.step(60)
    angle, spin, _, _, _, lift, _ = worlds.read_joint_states([hinge])[:, 0].T
    assert_allclose(angle, [-0.5, 0.25, 1.0], atol=0.02)
    assert_allclose(spin, [0, 0, 1], atol=0.02)
    assert_allclose(lift, 10, rtol=0.02)


def test_masses_gravity_and_terrain_show_in_the_touches() -> None:
    world, floor, crate, arm, _ = cart()
    worlds = Worlds.repeat(world, 4)
    worlds.set_masses([1], [crate], [[19.0]])
    worlds.set_gravities([2], [(0, -5)])
    worlds.set_chains([3], floor, [[(-9, -99), (0, -99), (9, -99)]])
    worlds.step(90)
    touches = worlds.read_touches([crate, arm])
    assert_allclose(touches[:, 0, :2], [(2, 100), (2, 200), (2, 50), (0, 0)], rtol=0.01)
    assert not touches[:, 1].any()
    assert_array_equal(worlds.read_part_touches([(crate, 1)])[:, 0, 0], [1, 1, 1, 0])
    assert_array_equal(worlds.read_asleep([crate])[:, 0], [True, True, True, False])


def test_pushes_at_points_and_friction() -> None:
    world = World(gravity=(0, 0))
    ball = world.add(Shape.circle(1), mass=2)
    worlds = Worlds.repeat(world, 2)
    worlds.apply_impulses([ball], [[(2, 0, 0)], [(0, 0, 0)]])
    worlds.apply_impulses_at([ball], [[(0, 0, 0, 0)], [(0, 2, 1, 0)]])
    assert_allclose(worlds.read_states([ball])[:, 0, 3:], [(1, 0, 0), (0, 1, 2)], atol=1e-5)
    worlds.reset()
    worlds.apply_forces_at([ball], [[(0, 0, 0, 0)], [(0, 120, 1, 0)]])
    worlds.set_frictions(None, [ball], [[0.1], [0.9]])
    worlds.step(3)
    assert_allclose(worlds.read_states([ball])[:, 0, 3:], [(0, 0, 0), (0, 1, 2)], atol=1e-5)
    assert worlds[1].definition(ball)["friction"] == pytest.approx(0.9)


def test_each_world_has_its_own_rays() -> None:
    world, floor, crate, _, _ = cart()
    worlds = Worlds.repeat(world, 2)
    hits = worlds.cast_rays_each(None, [(0, 1.5), (5, 1.5)], [(0, -2)])
    assert_array_equal(hits.body, [[crate], [floor]])
    assert_allclose(hits.fraction, [[0.25], [0.75]], atol=1e-5)
    assert_array_equal(worlds.cast_rays_each(crate, (0, 0), [[(0, -2)], [(2, 0)]]).body, [[floor], [-1]])


def test_a_copy_has_its_contacts_and_only_an_edit_reaches_the_set() -> None:
    world, floor, crate, _, _ = cart()
    worlds = Worlds.repeat(world, 2)
    worlds.step()
    world.step()
    assert_array_equal(worlds[1].contacts().force, world.contacts().force)
    assert_array_equal(worlds[1].events().began, [(floor, crate)])

    worlds[1].remove(crate)
    with pytest.raises(RuntimeError, match="world 1 is being edited"), worlds.edit(1) as edited:
        edited.remove(crate)
        worlds.step()
    assert crate in worlds[1].bodies()
    with worlds.edit(1) as edited:
        edited.remove(crate)
    assert [crate in worlds[index].bodies() for index in (0, 1)] == [True, False]


def test_a_new_start_lasts_and_a_snapshot_has_it() -> None:
    worlds, other = Worlds.repeat(cart()[0], 3), mixer()
    before = worlds.snapshot()
    worlds.reset_to([1], other)
    worlds.step(5)
    after = pickle.loads(pickle.dumps(worlds.snapshot()))
    worlds.step(20)
    hashes = [worlds[index].hash() for index in range(3)]

    worlds.restore(before)
    worlds.reset()
    assert worlds[1].hash() == worlds[0].hash()
    worlds.restore(after)
    worlds.step(20)
    assert [worlds[index].hash() for index in range(3)] == hashes
    worlds.reset()
    assert worlds[1].hash() == other.hash()
