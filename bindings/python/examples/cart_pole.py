"""A Gymnasium vector environment: thousands of carts, each of which balances a pole.

No line loops over the worlds. Run this file to see a simple controller play it.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

import jostle

Observations = NDArray[np.float32]
Flags = NDArray[np.bool_]

HALF_POLE = 0.5  # metres
HALF_TRACK = 2.4  # metres
FALLEN = 0.25  # radians
PUSH = 10.0  # newtons
EPISODE = 500  # steps


class CartPoles(VectorEnv[Observations, Observations, NDArray[Any]]):
    """An action is a push from -1 to 1. An observation is the cart's place and speed and the pole's angle and spin."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(self, num_envs: int) -> None:
        world = jostle.World(sleep=False)
        rail = world.add(jostle.Shape.rect(2 * HALF_TRACK, 0.1), kind="static", mask=0)
        self.cart = world.add(jostle.Shape.rect(0.5, 0.3), mass=1.0)
        self.pole = world.add(jostle.Shape.rect(0.05, 2 * HALF_POLE), position=(0, HALF_POLE), mass=0.1)
        world.join(rail, self.cart, "prismatic", anchor=(0, 0), axis=(1, 0))
        world.join(self.cart, self.pole, "revolute", anchor=(0, 0))
        self.worlds = jostle.Worlds.repeat(world, num_envs)

        self.num_envs = num_envs
        self.single_action_space = spaces.Box(-1.0, 1.0, (1,))
        self.single_observation_space = spaces.Box(-np.inf, np.inf, (4,))
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.age = np.zeros(num_envs, dtype=np.int64)
        self.over: Flags = np.zeros(num_envs, dtype=np.bool_)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self._restart(np.ones(self.num_envs, dtype=np.bool_))
        self.over[:] = False
        return self._observe(), {}

    def step(self, actions: Observations) -> tuple[Observations, NDArray[np.float32], Flags, Flags, dict[str, Any]]:
        forces = np.zeros((self.num_envs, 1, 3))
        forces[:, :, 0] = PUSH * np.clip(actions, -1, 1)
        self.worlds.apply_forces([self.cart], forces)
        self.worlds.step()
        self.age += 1
        self._restart(self.over)

        observations = self._observe()
        rewards = (~self.over).astype(np.float32)
        terminated = (np.abs(observations[:, 0]) > HALF_TRACK) | (np.abs(observations[:, 2]) > FALLEN)
        truncated = self.age >= EPISODE
        self.over = terminated | truncated
        return observations, rewards, terminated, truncated, {}

    def _restart(self, chosen: Flags) -> None:
        """Resets the chosen worlds, and tilts each pole a little about its hinge."""
        self.worlds.reset(chosen)
        tilt = self.np_random.uniform(-0.05, 0.05, (np.count_nonzero(chosen), 1))
        states = np.zeros((len(tilt), 1, 6))
        states[..., 0], states[..., 1], states[..., 2] = -HALF_POLE * np.sin(tilt), HALF_POLE * np.cos(tilt), tilt
        self.worlds.write_states(chosen, [self.pole], states)
        self.age[chosen] = 0

    def _observe(self) -> Observations:
        states = self.worlds.read_states([self.cart, self.pole], dtype=np.float32)
        return np.asarray(states[:, [0, 0, 1, 1], [0, 3, 2, 5]], dtype=np.float32)


def balance(observations: Observations) -> Observations:
    """Drives each cart under its pole, and gently back to the middle."""
    gains = np.array([[0.1], [0.2], [-4.0], [-0.8]], dtype=np.float32)
    return np.asarray(np.clip(observations @ gains, -1, 1))


if __name__ == "__main__":
    envs = CartPoles(4096)
    observations = envs.reset(seed=0)[0]
    falls = 0
    for _ in range(EPISODE):
        observations, rewards, terminated, truncated, info = envs.step(balance(observations))
        falls += int(terminated.sum())
    print(f"{falls} of {envs.num_envs} poles fell in {EPISODE} steps")
