"""The Gymnasium examples."""

from typing import Any

import gymnasium
import numpy as np
import pytest
from cart_pole import CartPoles, balance
from environment import FIXED, MOVING, SKY, Rows, Task
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import NormalizeObservation, RecordEpisodeStatistics
from lander import Landers, land
from walker import Walkers, walk

TASKS = [CartPoles, Landers, Walkers]


class Single(gymnasium.Env[Rows, Rows]):
    """Gymnasium has checks only for an environment of one world."""

    def __init__(self, task: Task) -> None:
        self.task, self.metadata, self.render_mode = task, task.metadata, task.render_mode
        self.action_space, self.observation_space = task.single_action_space, task.single_observation_space

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Rows, dict[str, Any]]:
        observations, info = self.task.reset(seed=seed)
        self.np_random = self.task.np_random
        return observations[0], info

    def step(self, action: Rows) -> tuple[Rows, float, bool, bool, dict[str, Any]]:
        observations, rewards, terminated, truncated, info = self.task.step(action[None])
        return observations[0], float(rewards[0]), bool(terminated[0]), bool(truncated[0]), info

    def render(self) -> Any:
        return self.task.picture(0)


@pytest.mark.filterwarnings("error", "ignore:.*not having a spec")
@pytest.mark.parametrize("task", TASKS)
def test_gymnasium_accepts_it(task: Any) -> None:
    check_env(Single(task(1, "rgb_array")))
    envs = NormalizeObservation(RecordEpisodeStatistics(task(8)))
    envs.reset(seed=0)
    envs.action_space.seed(0)
    assert any("episode" in envs.step(envs.action_space.sample())[4] for _ in range(task.episode))


@pytest.mark.parametrize("task", TASKS)
def test_each_world_has_a_picture_of_its_own(task: Any) -> None:
    envs = task(2, "rgb_array")
    envs.reset(seed=0)
    first, second = envs.render()
    assert {tuple(colour) for colour in np.unique(first.reshape(-1, 3), axis=0)} == {SKY, FIXED, MOVING}
    assert (first != second).any()


def idle(observations: Rows) -> Rows:
    return np.zeros((len(observations), 1), dtype=np.float32)


def test_the_cart_poles_fall_unless_they_are_balanced() -> None:
    envs = CartPoles(32)
    for policy, falls in [(balance, False), (idle, True)]:
        observations, _ = envs.reset(seed=0)
        fell = np.zeros(32, dtype=bool)
        for _ in range(300):
            restarted = envs.over
            observations, rewards, terminated, _, _ = envs.step(policy(observations))
            assert observations in envs.observation_space
            assert not (rewards[restarted].any() or terminated[restarted].any())
            fell |= terminated
        assert (fell == falls).all()


def test_the_landers_land_and_fall_asleep() -> None:
    envs = Landers(256)
    observations, _ = envs.reset(seed=0)
    flying, landed = np.ones(256, dtype=bool), np.zeros(256, dtype=bool)
    while flying.any():
        observations, *_ = envs.step(land(observations))
        landed |= flying & envs.landed
        flying &= ~envs.over
    assert landed.mean() >= 0.9


def test_most_walkers_cover_twenty_metres() -> None:
    envs = Walkers(32)
    observations, _ = envs.reset(seed=0)
    walking, arrived = np.ones(32, dtype=bool), np.zeros(32, dtype=bool)
    while walking.any():
        observations, *_ = envs.step(walk(observations, envs.age))
        arrived |= walking & (envs.distances > 20)
        walking &= ~(envs.over | arrived)
    assert arrived.mean() > 0.75
