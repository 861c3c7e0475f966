"""Times frames from Python, and prints the median of each part in milliseconds.

`read` and `worlds` do what examples/embedding_costs.rs does in Rust. `pymunk` runs one scene in both engines.
`task` plays an example environment, and then Gymnasium's task of the same kind, which needs `gymnasium[box2d]`.
"""

import argparse
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

import jostle

FRAMES = 30
times: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    times[name].append((time.perf_counter() - start) * 1e3)


def read(name: str, bodies: int) -> None:
    world = jostle.World.builtin(name, bodies)
    for _ in range(FRAMES):
        with timed("step"):
            world.step()
        with timed("read"):
            world.read_poses(dtype=np.float32)


def worlds(path: str, count: int) -> None:
    template = jostle.World.from_json(Path(path).read_text())
    template.step(120)
    many, bodies, joints = jostle.Worlds.repeat(template, count), template.bodies(), template.joints()
    rays = [(ray - 3.5, 4) for ray in range(8)]
    for frame in range(FRAMES):
        speeds = ((np.arange(count * len(joints)) + frame) % 7).astype(np.float32).reshape(count, -1) / 3
        with timed("act"):
            many.set_motor_speeds(joints, speeds)
        with timed("step"):
            many.step()
        with timed("read"):
            many.read_states(bodies, dtype=np.float32)
        with timed("rays"):
            many.cast_rays(bodies[len(bodies) // 2], (0, 0), rays)


def against_pymunk(index: str, count: int) -> None:
    """A bed of balls, 25 deep, in a bin: a step and a read of all positions. `index` is pymunk's: tree or hash."""
    import pymunk
    import pymunk.batch

    columns = count // 25
    row, column = np.divmod(np.arange(count), columns)
    positions = np.stack([column + 0.5 + row % 2 / 2, row * 0.87 + 0.5], axis=1)
    walls = [(0.0, 50.0), (0.0, 0.0), (columns + 0.5, 0.0), (columns + 0.5, 50.0)]

    for threads in (1, 2):
        world = jostle.World(sleep=False)
        world.set_threads(threads)
        world.add(jostle.Shape.chain(walls), kind="static")
        world.add_many(jostle.Shape.circle(0.5), positions)
        world.step(FRAMES)
        for _ in range(FRAMES):
            with timed(f"jostle on {threads}"):
                world.step()
                world.read_poses()

        space, buffer = pymunk.Space(threaded=threads > 1), pymunk.batch.Buffer()
        space.threads, space.gravity = threads, (0, -10)
        if index == "hash":
            space.use_spatial_hash(1.0, 10 * count)
        space.add(*(pymunk.Segment(space.static_body, a, b, 0) for a, b in zip(walls, walls[1:], strict=False)))
        for x, y in positions:
            body = pymunk.Body()
            body.position, ball = (x, y), pymunk.Circle(body, 0.5)
            ball.density = 1
            space.add(body, ball)
        for shape in space.shapes:
            shape.friction = 0.6**0.5  # pymunk multiplies the two.
        for frame in range(2 * FRAMES):
            with timed(f"pymunk on {threads}" + ("" if frame >= FRAMES else ", warming up")):
                space.step(1 / 60)
                buffer.clear()
                pymunk.batch.get_space_bodies(space, pymunk.batch.BodyFields.POSITION, buffer)


def against_gymnasium(name: str, count: int) -> None:
    """Prints the steps a second of each, resets included. Each is played by its own controller, which is not timed."""
    sys.path.append(str(Path(__file__).parents[1] / "examples"))
    import gymnasium
    from gymnasium.envs.box2d import bipedal_walker, lunar_lander
    from lander import Landers, land
    from walker import Walkers, walk

    class Timed:
        """Stands in for the worlds, to time the physics within an environment's step."""

        def __init__(self, worlds: jostle.Worlds) -> None:
            self.worlds = worlds

        def __getattr__(self, method: str) -> Any:
            return getattr(self.worlds, method)

        def step(self) -> None:
            with timed(f"physics on {threads}"):
                self.worlds.step()

    steps, flies = 2000, name == "lander"
    for threads in (1, 2):
        envs: Any = Landers(count) if flies else Walkers(count)
        envs.worlds.set_threads(threads)
        envs.worlds = Timed(envs.worlds)
        observations = envs.reset(seed=0)[0]
        for _ in range(steps):
            actions = land(observations) if flies else walk(observations, envs.age)
            with timed(f"step on {threads}"):
                observations = envs.step(actions)[0]
        whole, physics = (sum(times[f"{part} on {threads}"]) for part in ("step", "physics"))
        print(f"jostle on {threads}: {steps * count / whole * 1e3:,.0f} a second, {whole / physics:.2f} x physics")

    env: Any = gymnasium.make_vec("LunarLanderContinuous-v3" if flies else "BipedalWalker-v3", 1, "sync")
    observation, gait = env.reset(seed=0)[0][0], bipedal_walker.BipedalWalkerHeuristics()
    for _ in range(10 * steps):
        theirs: Any = lunar_lander if flies else gait
        action = theirs.heuristic(env.envs[0], observation) if flies else theirs.step_heuristic(observation)
        with timed("Gymnasium"):
            (observation,), *_ = env.step([action])
    print(f"Gymnasium: {10 * steps / sum(times['Gymnasium']) * 1e3:,.0f} a second")


if __name__ == "__main__":
    jobs = {"read": read, "worlds": worlds, "pymunk": against_pymunk, "task": against_gymnasium}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("subject", help="a scene, a scene file, an index (tree or hash), or a task (lander or walker)")
    parser.add_argument("count", type=int, help="bodies, or worlds")
    arguments = parser.parse_args()
    jobs[arguments.job](arguments.subject, arguments.count)
    for name, parts in sorted(times.items()):
        print(f"{name} {statistics.median_high(parts):.3f}")
