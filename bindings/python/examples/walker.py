"""A Gymnasium vector environment: thousands of two-legged walkers, each on its own rolling ground.

Run this file to see a simple controller play it.
"""

import numpy as np
from environment import Flags, Rows, Task
from numpy.typing import NDArray

import jostle
from jostle import Shape

DT = 0.02  # seconds
BONE = 0.9  # metres, for a thigh and for a shin
TORQUE = 60.0  # newton metres
SPEED = 7.0  # radians a second
COURSE = 40.0  # metres
GROUND = np.arange(-4, COURSE + 8)  # the x of its corners
SIGHT = 6 * np.stack([np.sin(np.linspace(0, 1.3, 8)), -np.cos(np.linspace(0, 1.3, 8))], axis=1)


class Walkers(Task):
    """An action is the torque of the left hip and knee and the right hip and knee.

    An observation is the trunk's angle, velocity and spin, the four joints' angles and then their spins, whether each
    shin touches, and how far eight rays reach. The reward is the way made, less the effort. An episode ends at the end
    of the course, or with -10 when the trunk touches the ground.
    """

    actions, observations, episode, view = 4, 22, 2000, 12.0

    def __init__(self, num_envs: int, render_mode: str | None = None) -> None:
        world, hip = jostle.World(dt=DT, sleep=False), 2 * BONE + 0.1
        self.ground = world.add(Shape.chain([(x, 0) for x in GROUND]), kind="static", friction=1.0)
        trunk = Shape.polygon([(-0.7, -0.15), (0.7, -0.15), (0.8, 0.05), (0.2, 0.3), (-0.7, 0.25)])
        self.hero = world.add(trunk, position=(0, hip), mass=6.0, category=2, mask=1)
        self.feelers, bone = [self.hero], Shape.capsule(BONE, 0.08)
        for _ in range(2):
            above = self.hero
            for top, limits in [(hip, (-0.9, 1.2)), (hip - BONE, (-1.6, 0.0))]:
                middle = (0, top - BONE / 2)
                below = world.add(bone, position=middle, angle=np.pi / 2, mass=0.8, friction=1.0, category=2, mask=1)
                world.join(above, below, "revolute", anchor=(0, top), limits=limits, motor=(0, 0))
                above = below
            self.feelers.append(above)
        self.joints = world.joints()
        self.distances: Rows = np.zeros(num_envs, dtype=np.float32)
        super().__init__(world, num_envs, render_mode)

    def vary(self, chosen: NDArray[np.intp]) -> None:
        """Lays new ground, which is level at the start, and gives the trunk another mass."""
        slopes = self.np_random.uniform(-0.04, 0.04, (len(chosen), len(GROUND) + 2))
        slopes = (slopes[:, 2:] + slopes[:, 1:-1] + slopes[:, :-2]) * (GROUND > 2)
        self.worlds.set_chains(chosen, self.ground, np.dstack(np.broadcast_arrays(GROUND, slopes.cumsum(axis=1))))
        self.worlds.set_masses(chosen, [self.hero], self.np_random.uniform(5.4, 6.6, (len(chosen), 1)))

    def act(self, actions: Rows) -> None:
        """A motor that cannot reach its speed gives all the torque that it may."""
        self.worlds.set_motor_speeds(self.joints, np.copysign(SPEED, actions))
        self.worlds.set_motor_max_forces(self.joints, TORQUE * abs(actions))

    def observe(self, actions: Rows) -> tuple[Rows, Rows, Flags]:
        trunks = self.worlds.read_states([self.hero], dtype=np.float32)[:, 0]
        joints = self.worlds.read_joint_states(self.joints, dtype=np.float32)
        touching = self.worlds.read_touches(self.feelers, dtype=np.float32)[..., 0] > 0
        # The rays do not turn with the trunk, and see only the ground.
        sight = self.worlds.cast_rays_each(None, trunks[:, :2], SIGHT, mask=1).fraction
        columns = [trunks[:, 2:], joints[..., 0], joints[..., 1], touching[:, 1:], sight]

        fallen, distances = touching[:, 0], trunks[:, 0].astype(np.float32)
        rewards, self.distances = distances - self.distances - 0.005 * abs(actions).sum(axis=1), distances
        rewards[fallen] -= 10
        return np.concatenate(columns, axis=1, dtype=np.float32), rewards, fallen | (distances > COURSE)


STEP_TIME = 0.2  # seconds
STEP_LENGTH = 0.4  # metres
CROUCH, LIFT = 0.4, 1.0  # radians at the knee
FALL_RATE = np.sqrt(10 / (2 * BONE))  # of an inverted pendulum, a second


def walk(observations: Rows, age: NDArray[np.int64]) -> Rows:
    """Steps to a clock. One leg keeps the trunk level, while the other reaches for a place just short of the capture
    point, where a foot would bring the walker to rest (Pratt and others, 2006)."""
    tilt, vx, _, spin = observations.T[:4]
    steps, phase = np.divmod(age * DT / STEP_TIME, 1)
    rows, legs = np.arange(len(age)), observations[:, 4:12].reshape(-1, 2, 2, 2)  # angle or spin, leg, joint
    swing, stance = steps.astype(int) % 2, 1 - steps.astype(int) % 2
    (hip, knee), (hip_spin, knee_spin) = legs[rows, :, swing].transpose(1, 2, 0)
    (stance_hip, stance_knee), (_, stance_knee_spin) = legs[rows, :, stance].transpose(1, 2, 0)

    # These are measured from the foot that stands.
    trunk = -2 * BONE * np.sin(tilt + stance_hip + stance_knee / 2)
    growth = np.exp(FALL_RATE * STEP_TIME)
    foothold = (trunk + vx / FALL_RATE) * growth ** (1 - phase) - STEP_LENGTH / (growth - 1)
    reach, bend = np.clip((foothold - trunk) / (2 * BONE), -0.5, 0.5), -CROUCH - LIFT * np.sin(np.pi * phase)

    actions = np.empty((len(age), 2, 2), dtype=np.float32)
    actions[rows, swing, 0] = 2.0 * (reach - bend / 2 - tilt - hip) - 0.2 * (hip_spin + spin)
    actions[rows, swing, 1] = 1.0 * (bend - knee) - 0.05 * knee_spin
    actions[rows, stance, 0] = 2.7 * tilt + 0.5 * spin
    actions[rows, stance, 1] = 2.4 * (-CROUCH - stance_knee) - 0.1 * stance_knee_spin
    return actions.reshape(-1, 4)


if __name__ == "__main__":
    envs = Walkers(256)
    observations = envs.reset(seed=0)[0]
    arrivals = episodes = 0
    for _ in range(envs.episode):
        observations, rewards, terminated, truncated, info = envs.step(walk(observations, envs.age))
        arrivals, episodes = arrivals + int((envs.distances > COURSE).sum()), episodes + int(envs.over.sum())
    print(f"{arrivals} of {episodes} episodes ended at the end of the course")
