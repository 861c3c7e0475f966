"""A Gymnasium vector environment: thousands of carts, each of which balances a pole.

Run this file to see a simple controller play it.
"""

import numpy as np
from environment import Flags, Rows, Task
from numpy.typing import NDArray

import jostle

HALF_POLE = 0.5  # metres
HALF_TRACK = 2.4  # metres
FALLEN = 0.25  # radians
PUSH = 10.0  # newtons


class CartPoles(Task):
    """An action is a push. An observation is the cart's place and speed and the pole's angle and spin."""

    actions, observations, episode, view = 1, 4, 500, 6.0

    def __init__(self, num_envs: int, render_mode: str | None = None) -> None:
        world = jostle.World(dt=0.02, sleep=False)
        rail = world.add(jostle.Shape.rect(2 * HALF_TRACK, 0.1), kind="static", mask=0)
        self.hero = world.add(jostle.Shape.rect(0.5, 0.3), mass=1.0)
        self.pole = world.add(jostle.Shape.rect(0.05, 2 * HALF_POLE), position=(0, HALF_POLE), mass=0.1)
        world.join(rail, self.hero, "prismatic", anchor=(0, 0), axis=(1, 0))
        world.join(self.hero, self.pole, "revolute", anchor=(0, 0))
        super().__init__(world, num_envs, render_mode)

    def vary(self, chosen: NDArray[np.intp]) -> None:
        """Tilts each pole a little about its hinge."""
        tilt = self.np_random.uniform(-0.05, 0.05, (len(chosen), 1))
        states = np.zeros((len(chosen), 1, 6))
        states[..., 0], states[..., 1], states[..., 2] = -HALF_POLE * np.sin(tilt), HALF_POLE * np.cos(tilt), tilt
        self.worlds.write_states(chosen, [self.pole], states)

    def act(self, actions: Rows) -> None:
        self.worlds.apply_forces([self.hero], actions[..., None] * (PUSH, 0, 0))

    def observe(self, actions: Rows) -> tuple[Rows, Rows, Flags]:
        states = self.worlds.read_states([self.hero, self.pole], dtype=np.float32)
        observations = np.asarray(states[:, [0, 0, 1, 1], [0, 3, 2, 5]], dtype=np.float32)
        lost = (np.abs(observations[:, 0]) > HALF_TRACK) | (np.abs(observations[:, 2]) > FALLEN)
        return observations, np.ones(self.num_envs, dtype=np.float32), lost


def balance(observations: Rows) -> Rows:
    """Drives each cart under its pole, and gently back to the middle."""
    return observations @ np.array([[0.1], [0.2], [-4.0], [-0.8]], dtype=np.float32)


if __name__ == "__main__":
    envs = CartPoles(4096)
    observations = envs.reset(seed=0)[0]
    falls = 0
    for _ in range(envs.episode):
        observations, rewards, terminated, truncated, info = envs.step(balance(observations))
        falls += int(terminated.sum())
    print(f"{falls} of {envs.num_envs} poles fell in {envs.episode} steps")
