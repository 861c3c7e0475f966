"""Arrays in and out: any layout gives the right result, and a bad one is refused by name."""

import gc
from collections.abc import Callable
from typing import Any

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from numpy.typing import NDArray

from jostle import Error, Shape, World, Worlds

BALL = Shape.circle(0.25)
ROWS = np.arange(12.0).reshape(4, 3)


def unaligned(array: NDArray[Any]) -> NDArray[Any]:
    return np.frombuffer(b"\0" + array.tobytes(), dtype=array.dtype, offset=1).reshape(array.shape)


LAYOUTS: dict[str, Callable[[NDArray[Any]], Any]] = {
    "c order": np.ascontiguousarray,
    "fortran order": np.asfortranarray,
    "list": lambda array: array.tolist(),
    "strided": lambda array: np.repeat(array, 2, axis=-1)[..., ::2],
    "reversed": lambda array: array[::-1].copy()[::-1],
    "narrow": lambda array: array.astype(f"{array.dtype.kind}4"),
    "integers": lambda array: array.astype(np.uint8),
    "big-endian": lambda array: array.astype(array.dtype.newbyteorder(">")),
    "unaligned": unaligned,
}


def four_balls() -> World:
    world = World()
    world.add_many(BALL, ROWS[:, :2])
    return world


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=list(LAYOUTS))
def test_every_layout_gives_the_same_result(layout: Callable[[NDArray[Any]], Any]) -> None:
    world = World()
    bodies = world.add_many(BALL, layout(ROWS[:, :2]), angle=layout(ROWS[:, 2]))
    assert_array_equal(world.read_poses(), ROWS)
    world.write_velocities(layout(bodies[::-1]), layout(ROWS))
    assert_array_equal(world.read_velocities(), ROWS[::-1])
    worlds, states = Worlds.repeat(world, 3), np.arange(72.0).reshape(3, 4, 6)
    worlds.write_states(None, layout(bodies), layout(states))
    assert_array_equal(worlds.read_states(bodies), states)


def test_a_field_is_one_value_for_all_or_one_for_each() -> None:
    world = World()
    shapes = [BALL, Shape.rect(1, 2)]
    bodies = world.add_many(shapes, [(0, 0), (5, 0)], velocity=(1, 2), mass=[3, 4], user_data=[1, 2**64 - 1])
    assert_array_equal(world.read_velocities(), [(1, 2, 0), (1, 2, 0)])
    found = [world.body(body) for body in bodies]
    assert [(body.mass, body.user_data, len(body.pieces[0].vertices)) for body in found] == [
        (3, 1, 1),
        (4, 2**64 - 1, 4),
    ]


def test_empty_arrays_are_accepted() -> None:
    world = World()
    assert world.add_many(BALL, []).shape == (0,)
    world.write_poses([], [])
    assert world.read_poses().shape == (0, 3)
    assert world.contacts().point.shape == world.cast_rays((0, 0), []).point.shape == (0, 2)


def test_single_precision_keeps_its_digits_near_the_origin_given() -> None:
    world = World()
    world.add(BALL, position=(1e8 + 0.125, 0))
    poses = world.read_poses(origin=(1e8, 0), dtype=np.float32)
    assert poses.dtype == np.float32 and poses[0, 0] == 0.125


WITH_NAN = np.where(ROWS == 7, np.nan, ROWS + 50)
REFUSALS: list[tuple[Callable[[World], object], str]] = [
    (lambda world: world.write_poses(world.bodies(), WITH_NAN), "poses[2].position: must be a finite number"),
    (lambda world: world.write_velocities(world.bodies(), WITH_NAN), "velocities[2].velocity"),
    (lambda world: world.apply_forces(world.bodies(), WITH_NAN), "forces[2].force"),
    (lambda world: world.add_many(BALL, WITH_NAN[:, :2]), "bodies[2].position"),
    (lambda world: world.add_many(BALL, ROWS[:, :2], density=WITH_NAN[:, 1]), "bodies[2].density"),
    (lambda world: world.cast_rays((0, 0), WITH_NAN[:, :2]), "rays[2].travel"),
    (lambda world: Shape.polygon(WITH_NAN[:, :2]), "vertices[2]"),
    (lambda world: world.write_poses(world.bodies(), ROWS.T), "poses: must have shape (4, 3), not (3, 4)"),
    (lambda world: world.add_many(BALL, ROWS), "position: must have shape (n, 2), not (4, 3)"),
    (lambda world: world.add_many(BALL, ROWS[:, :2], spin=[1, 2]), "spin: must have shape () or (4,), not (2,)"),
    (lambda world: world.add_many([BALL], ROWS[:, :2]), "shape: must be a Shape, or a sequence of 4"),
    (lambda world: world.write_poses([0, 1], [[1, 2, 3], [4]]), "poses: is not an array"),
    (lambda world: world.write_poses(world.bodies(), ROWS + 1j), "poses: must hold real numbers"),
    (lambda world: world.write_poses([0], [["1", "2", "3"]]), "poses: must hold real numbers"),
    (lambda world: world.write_poses([0.5], ROWS[:1]), "bodies: must hold integers"),
    (lambda world: world.write_poses([True] * 4, ROWS), "bodies: must hold integers"),
    (lambda world: world.write_poses([0, -1], ROWS[2:]), "poses[1].body"),
    (lambda world: world.add_circles([1, 1, -1, 1], ROWS[:, :2]), "bodies[2].shape.radius"),
    (lambda world: world.add_circles([1, 1], ROWS[:, :2]), "radius: must have shape () or (4,)"),
    (lambda world: world.remove_many([0, 9]), "bodies[1]"),
    (lambda world: world.remove_many([0, 1, 0]), "bodies[2]: is listed twice"),
    (lambda world: world.rows([3, 4]), "bodies[1]: "),
    (lambda world: world.find_neighbours(WITH_NAN[:, :2], 1), "points[2]"),
    (lambda world: world.join(0, 1, "target", anchor=(0, 0), spring=(1, 1)), "max_force: is missing"),
    (lambda world: world.read_poses(dtype=np.int32), "dtype"),
    (lambda world: world.step(0), "steps"),
    (lambda world: world.set_threads(-1), "threads"),
    (lambda world: world.set_settings(substeps=-1), "substeps"),
    (lambda world: world.join(0, 1, "prismatic", anchor=(0, 0)), "axis: is missing"),
]


@pytest.mark.parametrize(("call", "message"), REFUSALS, ids=[message for _, message in REFUSALS])
def test_a_refusal_names_the_argument_and_changes_nothing(call: Callable[[World], object], message: str) -> None:
    world = four_balls()
    with pytest.raises(Error) as caught:
        call(world)
    assert message in str(caught.value) and str(caught.value).startswith(caught.value.place)
    assert world.to_bytes() == four_balls().to_bytes()


def test_a_misspelt_keyword_is_refused() -> None:
    with pytest.raises(TypeError, match="'frction'; there are .*friction"):
        World().add(BALL, frction=1)  # type: ignore[call-arg]


def test_an_array_outlives_its_world() -> None:
    world = four_balls()
    poses, bodies = world.read_poses()[1:], world.bodies()
    world.add_many(BALL, np.mgrid[:100, :100].reshape(2, -1).T)
    world.step()
    del world
    gc.collect()
    assert_array_equal(poses[:, :2], ROWS[1:, :2])
    assert_array_equal(bodies, range(4))
