"""Each part of the engine, reached from Python."""

from pathlib import Path
from typing import Any, Literal

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from jostle import Error, Shape, World

BALL = Shape.circle(0.5)


def add_floor(world: World) -> int:
    return world.add(Shape.rect(100, 2), kind="static", position=(0, -1))


@pytest.mark.parametrize("model", ["rigid", "arcade", "soft"])
def test_every_model_turns_two_balls_back(model: Literal["rigid", "arcade", "soft"]) -> None:
    world = World(model=model, gravity=(0, 0), stiffness=10)
    world.add_many(BALL, [(-1, 0), (1, 0)], velocity=[(2, 0), (-2, 0)], restitution=1)
    assert world.step(90).bodies == 2
    assert_allclose(world.read_velocities()[:, 0], [-2, 2], rtol=0.05)
    assert (world.settings().model, world.step_count()) == (model, 90)
    assert world.energy().kinetic == pytest.approx(np.pi, rel=0.1)


def test_a_resting_ball_reports_its_impact_and_its_weight() -> None:
    world = World(events=True)
    floor, ball = add_floor(world), world.add(BALL, position=(3, 2), mass=2)
    gate = world.add(Shape.rect(4, 0.1), kind="static", position=(3, 1.3), sensor=True)
    seen = []
    for _ in range(60):
        world.step()
        seen.append(world.events())
    assert_array_equal(np.concatenate([events.began for events in seen]), [(floor, ball)])
    assert_array_equal(np.concatenate([events.entered for events in seen]), [(gate, ball)])
    assert_array_equal(np.concatenate([events.left for events in seen]), [(gate, ball)])
    assert np.concatenate([events.hits.speed for events in seen])[0] == pytest.approx(30**0.5, rel=0.05)
    contacts = world.contacts()
    assert (contacts.a.tolist(), contacts.b.tolist()) == ([floor], [ball])
    assert_allclose(np.hstack([contacts.point, contacts.normal, contacts.force]), [(3, 0, 0, 1, 0, 20)], atol=0.1)
    assert world.stresses()[ball, 1] < 0


def test_a_near_contact_is_told_from_an_overlap() -> None:
    world = World()
    world.add_many(BALL, [(0, 0), (0.9, 0), (5, 0), (6.002, 0)])
    step, contacts = world.step(), world.contacts()
    assert (step.max_overlap, step.max_overlap_share) == pytest.approx((0.1, 0.1), abs=1e-5)
    order = np.argsort(contacts.a)
    assert_allclose(contacts.separation[order], [-0.1, 0.002], atol=1e-5)
    assert contacts.touching[order].tolist() == [True, False]


def test_joints_hold_and_drive() -> None:
    world = World()
    floor = add_floor(world)
    wheel, bob, slider = world.add_many(BALL, [(0, 5), (5, 5), (10, 5)], mass=1)
    hinge = world.join(floor, wheel, "revolute", anchor=(0, 5), motor=(1, 100))
    rod = world.join(floor, bob, "distance", anchor_a=(5, 7), anchor_b=(5, 5))
    rail = world.join(floor, slider, "prismatic", anchor=(10, 5), axis=(0, 1), limits=(-1, 1))
    world.set_motor_speeds([hinge], [2])
    world.step(60)
    assert world.joint(hinge).angle == pytest.approx(2, abs=0.02)
    assert world.joint(rod).force == pytest.approx([0, 10], abs=0.1)
    assert world.joint(rail).translation == pytest.approx(-1, abs=0.02)
    world.edit_joint(rail, "limits", None)
    world.remove_joint(rod)
    world.step(30)
    assert world.joint(rail).translation < -2 and world.joints().tolist() == [hinge, rail]


def test_a_servo_turns_a_gear_until_its_hinge_breaks() -> None:
    world = World()
    floor = add_floor(world)
    small, large = world.add_many(BALL, [(0, 5), (5, 5)], mass=1)
    servo = world.join(floor, small, "revolute", anchor=(0, 5), spring=(5, 1, 1), break_torque=1e6)
    axle = world.join(floor, large, "revolute", local_anchors=[(5, 6), (0, 0)], reference_angle=-2)
    gear = world.couple(servo, axle, -0.5)
    world.step(60)
    assert (world.joint(servo).angle, world.joint(axle).angle) == pytest.approx((1, 1.5), abs=0.02)
    assert world.joint(gear).coupled == [servo, axle] and axle in world.body(large).joints
    world.edit_joint(servo, "spring", None)
    world.edit_joint(servo, "motor", (2, 100))
    world.step(5)
    assert (world.joint(axle).spin, world.joint(axle).peak_force) == pytest.approx((-1, 10), abs=0.05)
    world.edit_joint(servo, "break_force", 5)
    world.edit_joint(servo, "break_torque", None)
    world.step()
    broken = world.events().broken
    assert (broken.joint.tolist(), broken.bodies.tolist()) == ([servo], [[floor, small]])
    assert broken.force[0] == pytest.approx(10, abs=0.1) and world.joints().tolist() == [axle]


def test_a_ball_is_dragged() -> None:
    world = World()
    floor, ball = add_floor(world), world.add(BALL, position=(0, 1))
    drag = world.join(floor, ball, "target", anchor=(0, 1), target=(0, 3), spring=(10, 1), max_force=1e4)
    world.step(60)
    assert world.pose(ball) == pytest.approx([0, 3, 0], abs=0.02)
    world.edit_joint(drag, "target", (-2, 4))
    world.step(60)
    assert world.pose(ball) == pytest.approx([-2, 4, 0], abs=0.02)


def test_circles_come_and_go_in_bulk() -> None:
    world = World()
    floor = add_floor(world)
    old = world.add_circles([1, 2, 3], [(0, 1), (5, 2), (12, 3)], density=1 / np.pi)
    world.remove_many(old[:2])
    new = world.add_circles(0.5, [(-5, 0.5)], mass=7)
    assert new[0] not in old and world.read_masses()[world.rows([floor, new[0], old[2]])] == pytest.approx([0, 7, 9])
    assert np.isnan(world.read_masses()).sum() == 1
    world.prepare()
    world.step(120)
    assert world.contacts_of(new).force[:, 1] == pytest.approx([70], rel=0.02) and world.body(new[0]).asleep
    world.wake(new[0])
    assert not world.body(new[0]).asleep


def test_pushes_at_points_and_target_poses() -> None:
    world = World(gravity=(0, 0))
    ball = world.add(BALL, mass=4)
    world.apply_impulse_at(ball, (0, 4), (0.5, 0))
    world.apply_force_at(ball, (0, 240), (0.25, 0))
    world.step()
    assert (world.top_speed(), world.body(ball).spin) == pytest.approx((2, 6), abs=1e-3)
    world.edit(ball, "fixed_rotation", True)
    world.edit(ball, "bullet", True)
    assert world.body(ball).spin == 0
    world.apply_forces([ball], [(1e30, 0, 0)])
    world.step()
    assert world.set_aside().tolist() == [ball]
    world.edit(ball, "kind", "kinematic")
    world.set_target_pose(ball, (3, 4), 1)
    world.step()
    assert world.pose(ball) == pytest.approx([3, 4, 1], abs=1e-4)


@pytest.mark.parametrize(("side", "holds"), [(None, True), ((0, 1), True), ((0, -1), False)])
def test_a_floor_is_made_one_way(side: tuple[int, int] | None, holds: bool) -> None:
    world = World()
    floor, ball = add_floor(world), world.add(BALL, position=(0, 1))
    world.edit(floor, "one_way", side)
    world.step(90)
    assert (world.pose(ball)[1] > 0) == holds


def test_neighbours_and_every_hit() -> None:
    world = World()
    floor, ball = add_floor(world), world.add(BALL, position=(0, 3))
    closest = world.closest_point((2, 3))
    assert closest is not None and (closest.body, closest.distance, closest.point) == (ball, 1.5, [0.5, 3])
    assert world.closest_point((2, 3), 2, ignore=ball) is None
    near = world.find_neighbours([(0, 2), (9, 9), (9, 1)], 2.5)
    assert (near.row.tolist(), near.body.tolist()) == ([0, 0, 2], [ball, floor, floor])
    assert_allclose(near.distance, [0.5, 2, 1], atol=1e-5)
    assert world.cast_ray_all((0, 5), (0, -10)).body.tolist() == [ball, floor]
    assert world.cast_ray_all((0, 5), (0, 10)).point.shape == (0, 2)


def test_queries() -> None:
    world = World()
    floor, ball = add_floor(world), world.add(BALL, position=(0, 3), category=2)
    assert world.bodies_at((0.1, 3)).tolist() == [ball]
    assert world.bodies_in_box((-1, -1), (1, 4), mask=1).tolist() == [floor]
    assert world.bodies_overlapping(Shape.rect(8, 0.1), (0, 1), np.pi / 2, ignore=floor).tolist() == [ball]
    hits = world.cast_rays([(0, 5), (2, 5), (2, 5)], [(0, -10), (0, -10), (0, 1)])
    assert hits.body.tolist() == [ball, floor, -1]
    assert_allclose(hits.fraction, [0.15, 0.5, 1], atol=1e-6)
    assert_allclose(np.hstack([hits.point, hits.normal])[:2], [(0, 3.5, 0, 1), (2, 0, 0, 1)], atol=1e-6)
    hit = world.cast_shape(BALL, (-5, 3), (8, 0))
    assert hit is not None and hit.body == ball and hit.fraction == pytest.approx(0.5, abs=1e-3)
    slid = world.move_and_slide(BALL, (5, 1), (1, -2))
    assert (slid.on_floor, slid.floor) == (True, floor)


def test_a_compound_has_its_parts_where_they_were_put() -> None:
    world = World()
    dumbbell = Shape.compound([BALL, BALL.part(position=(2, 0)), BALL.part(position=(9, 0), sensor=True)])
    body = world.body(world.add(dumbbell, position=(10, 0)))
    assert_allclose([piece.vertices[0, 0] for piece in body.pieces], [10, 12, 19])
    assert body.centre == pytest.approx([11, 0])


def test_edits() -> None:
    world = World()
    ball = world.add(BALL)
    world.edit(ball, "mass", 4)
    world.edit(ball, "gravity_scale", 0)
    world.apply_impulse(ball, (8, 0))
    world.step()
    assert world.body(ball).velocity == [2, 0]
    world.edit(ball, "kind", "static")
    world.edit(ball, "filter", (4, 2**64 - 1))
    assert (world.body(ball).kind, len(world.bodies_at((0, 0), mask=1))) == ("static", 0)


@pytest.mark.parametrize(
    ("key", "value"),
    [("friction", 0.5), ("restitution", 0.5), ("rolling_resistance", 0.5), ("category", 2**63), ("mask", -3)],
)
def test_an_edit_of_a_compound_changes_one_property_alone(key: Any, value: float) -> None:
    parts: list[Any] = [
        {"position": (0, 0), "friction": 0.1, "restitution": 0.2, "rolling_resistance": 0.3, "category": 2, "mask": 3},
        {"position": (2, 0), "friction": 0.7, "restitution": 0.8, "rolling_resistance": 0.9, "category": 4, "mask": 5},
    ]

    def edited(parts: list[Any]) -> bytes:
        world = World()
        world.edit(world.add(Shape.compound([BALL.part(**part) for part in parts])), key, value)
        return world.to_bytes()

    # A saved world holds every property of every part, so it must show a change of any but the edited one.
    expected = edited(parts)
    for other in parts[0].keys() - {"position"}:
        assert (edited([parts[0], parts[1] | {other: parts[0][other]}]) == expected) == (other == key)
    if key not in ("category", "mask"):
        world = World()
        world.add(Shape.compound([BALL.part(**part | {key: value}) for part in parts]))
        assert world.to_bytes() == expected


def test_an_edit_of_a_category_or_a_mask_shows_in_queries() -> None:
    world = World()
    ball = world.add(BALL)
    world.edit(ball, "category", 2**63)
    world.edit(ball, "mask", -3)
    filters = [(1, 2**63), (1, 1), (2, 2**63)]
    assert [len(world.bodies_at((0, 0), category=category, mask=mask)) for category, mask in filters] == [1, 0, 0]


def test_only_a_dynamic_body_needs_a_mass() -> None:
    world = World()
    floor = world.add(Shape.rect(2, 3), kind="static", mass=0, density=0)
    world.edit(floor, "kind", "dynamic")
    assert world.body(floor).mass == 6
    with pytest.raises(Error, match="density"):
        world.add(BALL, density=0)


def test_a_handle_is_its_row_until_the_row_is_reused() -> None:
    world = World()
    assert world.add_many(BALL, [(0, 0), (2, 0)]).tolist() == [0, 1]
    world.remove(0)
    assert np.isnan(world.read_poses()[0]).all()
    heir = world.add(BALL, position=(7, 0))
    assert heir != 0 and world.body(heir).row == heir & 0xFFFFFFFF == 0
    with pytest.raises(Error) as caught:
        world.body(0)
    assert caught.value.kind == "stale_handle"


def test_snapshots_and_files_repeat_the_run(tmp_path: Path) -> None:
    world, path = World.builtin("pile", 300), tmp_path / "pile.jostle"
    world.step(20)
    snapshot = world.snapshot()
    world.save(path)
    world.step(20)
    expected = world.hash()
    world.restore(snapshot)
    assert world.hash() != expected
    for rerun in (world, World.load(path)):
        rerun.set_threads(3)
        rerun.step(20)
        assert rerun.hash() == expected
    with pytest.raises(Error) as caught:
        World.from_bytes(path.read_bytes()[:-9])
    assert caught.value.kind == "damaged"


def test_from_json_given_a_path_says_so(tmp_path: Path) -> None:
    path = tmp_path / "scene.json"
    path.write_text('{"bodies": []}')
    with pytest.raises(Error, match="text, not a path"):
        World.from_json(str(path))
    with pytest.raises(TypeError, match="text, not a path"):
        World.from_json(path)  # type: ignore[arg-type]
    assert len(World.from_json(path.read_text()).bodies()) == 0


@pytest.mark.filterwarnings("error")
def test_from_json_warns_of_a_rounded_number() -> None:
    scene = '{"bodies": [{"shape": {"type": "circle", "radius": 1}, "user_data": %s}]}'
    assert World.from_json(scene % "[60]").body(0).user_data == 2**60
    with pytest.warns(UserWarning, match=r"bodies\[0\].user_data: 1152921504606847000 looks rounded"):
        assert World.from_json(scene % "1152921504606847000").body(0).user_data == 1152921504606847000


def test_a_step_tells_the_time_of_each_stage() -> None:
    world = World()
    world.add(Shape.circle(1))
    step = world.step()
    assert list(step.stages)[:3] == ["sort", "broadphase", "narrowphase"]
    assert 0 < step.stages["solver"] < sum(step.stages.values()) <= step.seconds
