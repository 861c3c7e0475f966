"""A Gymnasium vector environment: thousands of landers, each of which must come to rest on a pad among its own hills.

Run this file to see a simple controller play it.
"""

import numpy as np
from environment import Flags, Rows, Task
from numpy.typing import NDArray

import jostle
from jostle import Shape

GRAVITY = 3.7  # metres a second squared
MASS = 10.0  # kilograms, with the legs
THRUST = 2.2 * MASS * GRAVITY  # newtons
TORQUE = 12.0  # newton metres
STANDING = 1.1  # metres from the feet to the hull's origin
HALF_PAD = 2.0  # metres
HILLS = np.linspace(-14, 14, 15)  # the x of their corners
CEILING = 30.0  # metres


class Landers(Task):
    """An action is the throttle, which is shut below 0, and the torque of the steering jets.

    An observation is x and y from the pad, the angle, the rates of those three, and whether each leg touches. The
    reward is what a step gained in nearness, slowness and uprightness, less the fuel. An episode ends with 100 when the
    lander falls asleep on the pad, with 0 elsewhere, and with -100 when its hull touches or it strays.
    """

    actions, observations, episode, view = 2, 8, 1000, 36.0

    def __init__(self, num_envs: int, render_mode: str | None = None) -> None:
        world = jostle.World(gravity=(0, -GRAVITY), dt=0.02)
        self.ground = world.add(Shape.chain([(x, -STANDING) for x in HILLS]), kind="static", friction=0.8)
        hull = Shape.polygon([(-0.7, -0.4), (0.7, -0.4), (0.8, 0.2), (0.3, 0.8), (-0.3, 0.8), (-0.8, 0.2)])
        self.hero = world.add(hull, mass=MASS - 2)
        for side in (-1, 1):
            leg = world.add(Shape.capsule(1.0, 0.06), position=(side * 0.9, -0.62), angle=-side, mass=1.0, friction=0.8)
            world.join(self.hero, leg, "revolute", anchor=(side * 0.63, -0.2), limits=(-0.4, 0.4), spring=(6, 1))
        self.bodies = world.bodies()[1:]
        self.assembled = np.hstack([world.read_poses(), world.read_velocities()])[self.bodies]
        self.pads = np.zeros((num_envs, 2), dtype=np.float32)
        self.merit: Rows = np.zeros(num_envs, dtype=np.float32)
        self.angles: Rows = np.zeros(num_envs, dtype=np.float32)
        super().__init__(world, num_envs, render_mode)

    def vary(self, chosen: NDArray[np.intp]) -> None:
        """Raises new hills with a pad among them, and throws the lander in above."""
        random, count = self.np_random, len(chosen)
        pads = np.stack([random.choice(HILLS[4:-4], count), random.uniform(0, 2, count)], axis=1)
        heights = np.where(abs(HILLS - pads[:, :1]) <= HALF_PAD, pads[:, 1:], random.uniform(0, 4, (count, len(HILLS))))
        self.worlds.set_chains(chosen, self.ground, np.dstack(np.broadcast_arrays(HILLS, heights)))
        throws = random.uniform((-6, 14, 0, -2, -2, 0), (6, 16, 0, 2, 0, 0), (count, 1, 6))
        self.worlds.write_states(chosen, self.bodies, self.assembled + throws)
        self.pads[chosen] = pads + (0, STANDING)

    def act(self, actions: Rows) -> None:
        thrust, forces = THRUST * np.maximum(actions[:, 0], 0), np.empty((self.num_envs, 1, 3))
        forces[:, 0, 0], forces[:, 0, 1] = -thrust * np.sin(self.angles), thrust * np.cos(self.angles)
        forces[:, 0, 2] = TORQUE * actions[:, 1]
        self.worlds.apply_forces([self.hero], forces)

    def observe(self, actions: Rows) -> tuple[Rows, Rows, Flags]:
        hulls = self.worlds.read_states([self.hero], dtype=np.float32)[:, 0]
        touching = self.worlds.read_touches(self.bodies, dtype=np.float32)[..., 0] > 0
        self.asleep = self.worlds.read_asleep([self.hero])[:, 0]
        lost = touching[:, 0] | (abs(hulls[:, 0]) > HILLS[-1]) | (hulls[:, 1] > CEILING)

        observations = np.concatenate([hulls, touching[:, 1:]], axis=1, dtype=np.float32)
        observations[:, :2] -= self.pads
        x, y, self.angles, vx, vy = observations.T[:5].copy()
        self.landed: Flags = self.asleep & ~lost & (abs(x) < HALF_PAD)
        merit = -5 * np.sqrt(x * x + y * y) - 5 * np.sqrt(vx * vx + vy * vy) - 20 * abs(self.angles)
        rewards, self.merit = merit - self.merit - 0.1 * np.maximum(actions[:, 0], 0), merit
        rewards[self.landed] += 100
        rewards[lost] -= 100
        return observations, rewards, self.asleep | lost


def land(observations: Rows) -> Rows:
    """Leans towards the pad, stays high until it is over it, comes down ever more slowly, and shuts off on touching."""
    x, y, angle, vx, vy, spin, left, right = observations.T
    sideways = np.clip(np.clip(-0.6 * x, -2.5, 2.5) - vx, -1, 1) * 1.5
    height = y - np.clip(2 * (abs(x) - 0.5), 0, 7)
    upwards = GRAVITY + 2.5 * (np.clip(-0.4 - 0.7 * height, -2.5, 1) - vy)
    throttle = MASS * upwards / THRUST / np.maximum(np.cos(angle), 0.5)
    steering = 10 * (-sideways / GRAVITY - angle) - 4 * spin
    return np.stack([action * (left + right == 0) for action in (throttle, steering)], axis=1, dtype=np.float32)


if __name__ == "__main__":
    envs = Landers(1024)
    observations = envs.reset(seed=0)[0]
    landings = episodes = 0
    for _ in range(2 * envs.episode):
        observations, rewards, terminated, truncated, info = envs.step(land(observations))
        landings, episodes = landings + int(envs.landed.sum()), episodes + int(envs.over.sum())
    print(f"{landings} of {episodes} episodes ended asleep on the pad")
