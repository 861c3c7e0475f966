"""What the example tasks share: Gymnasium's vector interface on a set of worlds, and a picture of any one of them.

No step loops over the worlds.
"""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

import jostle

Rows = NDArray[np.float32]
Flags = NDArray[np.bool_]
Picture = NDArray[np.uint8]

PIXELS = (480, 320)
SKY, FIXED, MOVING = (235, 240, 245), (90, 95, 105), (47, 116, 208)


class Task(VectorEnv[Rows, Rows, NDArray[Any]], ABC):
    """Copies of a world, with actions from -1 to 1. A world whose episode has ended starts anew in the next step."""

    metadata = {"autoreset_mode": AutoresetMode.NEXT_STEP, "render_modes": ["rgb_array"], "render_fps": 50}

    actions: int
    observations: int
    episode: int  # steps
    view: float  # metres across a picture
    hero: int  # the body in the middle of it

    def __init__(self, world: jostle.World, num_envs: int, render_mode: str | None) -> None:
        self.worlds = jostle.Worlds.repeat(world, num_envs)
        self.num_envs, self.render_mode = num_envs, render_mode
        self.single_action_space = spaces.Box(-1.0, 1.0, (self.actions,))
        self.single_observation_space = spaces.Box(-1e6, 1e6, (self.observations,))
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.age = np.zeros(num_envs, dtype=np.int64)
        self.over: Flags = np.zeros(num_envs, dtype=np.bool_)

    @abstractmethod
    def vary(self, chosen: NDArray[np.intp]) -> None:
        """Gives each of the worlds that have just been reset a start of its own."""

    @abstractmethod
    def act(self, actions: Rows) -> None:
        """Sets the forces and the motors."""

    @abstractmethod
    def observe(self, actions: Rows) -> tuple[Rows, Rows, Flags]:
        """The observations, the rewards, and whose episode has ended."""

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Rows, dict[str, Any]]:
        super().reset(seed=seed)
        self._restart(np.arange(self.num_envs))
        self.over = np.zeros(self.num_envs, dtype=np.bool_)
        return self.observe(np.zeros((self.num_envs, self.actions), dtype=np.float32))[0], {}

    def step(self, actions: Rows) -> tuple[Rows, Rows, Flags, Flags, dict[str, Any]]:
        actions = np.clip(actions, -1, 1)
        self.act(actions)
        self.worlds.step()
        self.age += 1
        restarted = np.flatnonzero(self.over)
        if len(restarted):
            self._restart(restarted)

        observations, rewards, terminated = self.observe(actions)
        rewards[restarted] = 0
        truncated = self.age >= self.episode
        self.over = terminated | truncated
        return observations, rewards, terminated, truncated, {}

    def _restart(self, chosen: NDArray[np.intp]) -> None:
        self.worlds.reset(chosen)
        self.vary(chosen)
        self.age[chosen] = 0

    def render(self) -> tuple[Any, ...] | None:
        """A picture of every world. `picture` makes just one."""
        return tuple(map(self.picture, range(self.num_envs))) if self.render_mode else None

    def picture(self, index: int) -> Picture:
        """One world, as rows of red, green and blue."""
        world, (width, height) = self.worlds[index], PIXELS
        scale, middle = width / self.view, complex(*world.pose(self.hero)[:2])
        image = np.full((height, width, 3), SKY, dtype=np.uint8)
        for body in map(world.body, world.bodies()):
            for piece in body.pieces:
                corners = (np.asarray(piece.vertices) @ (1, 1j) - middle).conj() * scale + complex(width, height) / 2
                _paint(image, corners, max(piece.radius * scale, 1), FIXED if body.kind == "static" else MOVING)
        return image


def _paint(image: Picture, corners: NDArray[Any], radius: float, colour: tuple[int, int, int]) -> None:
    """Fills a convex outline, and all that is within `radius` of it. Points are complex numbers."""
    rows, columns = (
        np.arange(max(int(axis.min() - radius), 0), min(int(axis.max() + radius) + 1, size))
        for axis, size in zip((corners.imag, corners.real), image.shape, strict=False)
    )
    edges, arms = np.roll(corners, -1) - corners, (columns + 1j * rows[:, None])[..., None] - corners
    products = arms * edges.conj()
    along = np.clip(products.real / np.maximum(np.abs(edges) ** 2, 1e-12), 0, 1)
    covered = (products.imag < 0).all(axis=2) | (np.abs(arms - along * edges) <= radius).any(axis=2)
    row, column = np.nonzero(covered)
    image[rows[row], columns[column]] = colour
