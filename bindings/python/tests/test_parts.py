"""Parts, rules for pairs, and reading bodies and worlds back."""

import math
from xml.etree import ElementTree

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from jostle import Error, Shape, World

BOX = Shape.rect(1, 1)
PAIR = Shape.compound([BOX.part(position=(-1, 0)), BOX.part(position=(1, 0), density=3, user_data=2**63)])


def with_floor() -> World:
    world = World(events=True)
    world.add(Shape.rect(100, 2), kind="static", position=(0, -1))
    return world


def test_reports_name_the_part() -> None:
    world = with_floor()
    body = world.add(PAIR, position=(0, 1), angle=-0.2, fixed_rotation=True)
    foot = world.add_part(body, Shape.circle(0.1), position=(1.5, -0.5), sensor=True)
    while not len(world.events().parts_entered):
        world.step()
    assert world.events().parts_entered.tolist() == [[[body, foot], [0, 0]]]
    while not len(world.events().hits.a):
        world.step()
    assert world.events().hits.parts.tolist() == [[0, 1]]
    snapshot = world.snapshot()
    world.step(5)
    assert world.snapshot(into=snapshot) is snapshot
    world.step(5)
    world.restore(snapshot)
    assert world.contacts().parts.tolist() == [[0, 1]]
    assert world.parts_at((1, 0.5)).tolist() == [[body, 1]]
    assert world.parts_in_box((-5, 0.1), (5, 5)).tolist() == [[body, 0], [body, 1]]
    assert world.parts_overlapping(BOX, (-1, 1.5)).tolist() == [[body, 0]]
    assert world.cast_rays((1, 5), [(0, -9), (0, 9)]).part.tolist() == [1, -1]
    assert world.find_neighbours([(1, 2)], 1.2).part.tolist() == [1]
    assert world.move_and_slide(Shape.circle(0.1), (1, 3), (0, -3)).floor_part == 1


def test_one_part_changes() -> None:
    world = World()
    body = world.add(PAIR, friction=0.2)
    world.set_part(body, 1, Shape.circle(1), group=-1)
    part = world.part(body, 1)
    assert (part.position, part.friction, part.group, part.user_data) == ([1, 0], 0.2, -1, 2**63)
    world.remove_part(body, 0)
    assert world.body(body).parts == [1] and world.body(body).pieces[0].part == 1
    assert_allclose([part.area, *world.read_areas(), *world.read_masses()], np.array([1, 1, 3]) * math.pi, rtol=1e-6)
    with pytest.raises(Error, match="has no part 0"):
        world.part(body, 0)
    with pytest.raises(Error, match="material_id: cannot be -1"):
        world.set_part(body, 1, material_id=-1)


def test_many_bodies_are_edited_or_none() -> None:
    world = World()
    balls = world.add_circles(0.5, [(x, 0) for x in range(300)])
    rail = world.add(Shape.segment((0, 5), (1, 5)), kind="static")
    world.edit_many(balls, "mass", np.arange(1, 301))
    world.edit_many(balls[:2], "centre", (0.25, 0))
    world.edit_many(balls[1:], "enabled", False)
    assert world.read_masses()[:2].tolist() == [1, 0] and world.definition(balls[299])["mass"] == 300
    assert world.body(balls[0]).centre == [0.25, 0]
    before = world.to_bytes()
    with pytest.raises(Error) as refusal:
        world.edit_many([*balls, rail], "kind", "dynamic")
    assert refusal.value.place == "bodies[300].shape"
    with pytest.raises(Error, match=r"bodies\[1\].friction"):
        world.edit_many(balls[:2], "friction", [0.1, -1])
    assert world.to_bytes() == before


def test_pushes_at_points_and_reads_of_those_that_moved() -> None:
    world = World(gravity=(0, 0), dt=0.5)
    balls = world.add_circles(1, [(0, 0), (5, 0), (10, 0)], mass=2, asleep=True)
    world.apply_impulses_at(balls[:1], [(0, 2, 1, 0)])
    world.apply_impulses(balls[:1], [(2, 0, 1)])
    world.apply_forces_at(balls[2:], [(0, 4, 9, 0)])
    world.step()
    moved = np.sort(world.moved_bodies())
    assert moved.tolist() == [0, 2]
    assert_array_equal(world.read_velocities(moved), [(1, 1, 3), (0, 1, -2)])
    assert_array_equal(world.read_poses(moved, origin=(1, 0)), world.read_poses(origin=(1, 0))[moved])


def test_definitions_and_scenes_make_the_same_world() -> None:
    world = with_floor()
    world.edit(0, "surface_speed", 1)
    world.set_pair_material(4, 0, friction=0.1)
    bodies = world.add_many(PAIR, [(0, 1), (0.5, 3), (5, 3)], material_id=4, group=[0, -1, -1], inertia=2)
    hinge = world.join(bodies[0], bodies[1], "revolute", anchor=(0, 2), motor=(1, 5), break_force=900)
    slider = world.join(0, bodies[2], "prismatic", anchor=(5, 3), axis=(0, 1), limits=(-1, 1))
    gear = world.couple(hinge, slider, 0.5)
    world.set_ignored(bodies[2], 0)

    copy = World(**vars(world.settings()))
    for body in world.bodies():
        copy.add(**world.definition(body))
    for joint in (hinge, slider):
        a, b = world.joint(joint).bodies
        copy.join(a, b, **world.joint_definition(joint))
    copy.couple(hinge, slider, **world.joint_definition(gear))
    (ignored,) = world.body(0).ignored
    copy.set_ignored(0, ignored)
    assert copy.to_json() == world.to_json()
    assert world.settings().pair_materials[0]["friction"] == 0.1
    read = World.from_json(world.to_json())
    world.step(60)
    read.step(60)
    assert read.hash() == world.hash()
    world.set_settings(pair_materials=[])
    assert world.settings().pair_materials == []


def test_loads_go_to_another_world() -> None:
    world, other = with_floor(), with_floor()
    boxes = world.add_many(BOX, [(0, 0.5), (0, 1.5)])
    world.step(20)
    for box in boxes:
        other.add(**world.definition(box))
    other.set_warm_starts(boxes, world.warm_starts(boxes))
    assert other.warm_starts(boxes).impulses[:, :2].sum() * 240 == pytest.approx(30, rel=0.01)
    starts = world.warm_starts(boxes)
    starts.pieces = np.full(starts.pieces.shape, 2**32)
    with pytest.raises(Error, match="starts.pieces: cannot be 4294967296"):
        other.set_warm_starts(boxes, starts)


def test_a_table_is_a_force_law() -> None:
    world = World(model="soft")
    world.add_circles(1, [(0, 0), (1.5, 0)])
    world.set_force_law([160, 80, 0])
    assert world.energy().stored == pytest.approx(10, rel=1e-4)
    with pytest.raises(Error, match=r"forces\[1\]"):
        world.set_force_law([1, math.nan])
    world.set_vector_width("scalar")
    world.set_threads(3)
    world.step()
    assert (world.vector_width(), world.threads(), world.body_count(), world.row_count()) == ("scalar", 3, 2, 2)
    assert world.tree_boxes()[0, 0] == 0


def test_a_world_is_a_picture_of_bounded_size() -> None:
    world = with_floor()
    world.add(PAIR, position=(0, 3))
    world.add(BOX, position=(0, 5), enabled=False)
    outlines = [path for path in ElementTree.fromstring(world._repr_svg_()).iter() if "opacity" in path.attrib]
    assert len(outlines) == 3
    world.add_circles(0.1, np.mgrid[:500, :500].reshape(2, -1).T)
    assert len(world._repr_svg_()) < 500_000
    assert ElementTree.fromstring(World()._repr_svg_()).get("width") == "560"
