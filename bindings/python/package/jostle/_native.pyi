from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal, NoReturn, Protocol, SupportsIndex, TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import Unpack

__all__ = ["Error", "Shape", "Snapshot", "World", "Worlds", "__version__"]
__version__: str

_Floats: TypeAlias = NDArray[np.float64]
_Reals: TypeAlias = NDArray[np.floating[Any]]
_Handles: TypeAlias = NDArray[np.int64]
_Kind: TypeAlias = Literal["dynamic", "static", "kinematic"]
_Model: TypeAlias = Literal["rigid", "arcade", "soft"]
_JointKind: TypeAlias = Literal["revolute", "distance", "prismatic", "weld", "wheel", "target"]
_JointProperty: TypeAlias = Literal["motor", "limits", "spring", "target", "break_force", "break_torque"]
_Property: TypeAlias = Literal[
    "kind",
    "mass",
    "friction",
    "restitution",
    "rolling_resistance",
    "gravity_scale",
    "sensor",
    "bullet",
    "fixed_rotation",
    "one_way",
    "category",
    "mask",
    "user_data",
    "damping",
    "filter",
]

# Keyword arguments.

class _Settings(TypedDict, total=False):
    gravity: ArrayLike
    dt: float
    substeps: int
    model: _Model
    sleep: bool
    stiffness: float
    exponent: float
    contact_damping: float
    static_friction_speed: float
    wrap_x: ArrayLike | None
    wrap_y: ArrayLike | None
    events: bool
    hit_speed: float

class _SharedFields(TypedDict, total=False):
    angle: ArrayLike
    friction: ArrayLike
    restitution: ArrayLike
    rolling_resistance: ArrayLike
    category: ArrayLike
    mask: ArrayLike
    sensor: ArrayLike

class _PartFields(_SharedFields, total=False):
    position: ArrayLike

class _ManyFields(_SharedFields, total=False):
    kind: _Kind
    velocity: ArrayLike
    spin: ArrayLike
    density: ArrayLike
    mass: ArrayLike | None
    fixed_rotation: ArrayLike
    gravity_scale: ArrayLike
    linear_damping: ArrayLike
    angular_damping: ArrayLike
    bullet: ArrayLike
    one_way: ArrayLike | None
    user_data: ArrayLike

class _BodyFields(_ManyFields, total=False):
    position: ArrayLike

class _Strength(TypedDict, total=False):
    break_force: float | None
    break_torque: float | None

class _JointFields(_Strength, total=False):
    anchor: ArrayLike
    anchor_a: ArrayLike
    anchor_b: ArrayLike
    axis: ArrayLike
    length: float | None
    limits: ArrayLike | None
    motor: ArrayLike | None
    spring: ArrayLike | None
    collide: bool
    target: ArrayLike
    max_force: float
    local_anchors: ArrayLike | None
    reference_angle: float | None

class _Filter(TypedDict, total=False):
    category: int
    mask: int
    sensors: bool
    ignore: SupportsIndex | None

class _Slide(_Filter, total=False):
    up: ArrayLike
    steepest_floor: float
    skin: float
    snap: float
    angle: float

# Records. At run time each is a types.SimpleNamespace.

class _SettingsNow(Protocol):
    gravity: list[float]
    dt: float
    substeps: int
    model: _Model
    sleep: bool
    stiffness: float
    exponent: float
    contact_damping: float
    static_friction_speed: float
    wrap_x: list[float] | None
    wrap_y: list[float] | None
    events: bool
    hit_speed: float

class _Step(Protocol):
    bodies: int
    awake: int
    pairs: int
    contacts: int
    max_overlap: float
    max_overlap_share: float
    set_aside: int
    seconds: float
    stages: dict[str, float]

class _Energy(Protocol):
    kinetic: float
    potential: float
    stored: float

class _Piece(Protocol):
    vertices: _Floats
    radius: float

class _Body(Protocol):
    handle: int
    row: int
    kind: _Kind
    position: list[float]
    centre: list[float]
    angle: float
    velocity: list[float]
    spin: float
    mass: float
    inertia: float
    asleep: bool
    set_aside: bool
    user_data: int
    joints: list[int]
    pieces: list[_Piece]

class _Joint(Protocol):
    bodies: list[int]
    coupled: list[int] | None
    anchors: list[list[float]]
    angle: float
    translation: float
    spin: float
    speed: float
    force: list[float]
    torque: float
    peak_force: float
    peak_torque: float

class _Meetings(Protocol):
    a: _Handles
    b: _Handles
    point: _Floats
    normal: _Floats

class _Contacts(_Meetings, Protocol):
    depth: _Floats
    separation: _Floats
    touching: NDArray[np.bool_]
    force: _Floats

class _Impacts(_Meetings, Protocol):
    speed: _Floats

class _Breaks(Protocol):
    joint: _Handles
    bodies: _Handles
    force: _Floats
    torque: _Floats

class _Events(Protocol):
    began: _Handles
    ended: _Handles
    entered: _Handles
    left: _Handles
    hits: _Impacts
    broken: _Breaks

class _Neighbour(Protocol):
    body: int
    point: list[float]
    distance: float

class _Neighbours(Protocol):
    row: NDArray[np.int64]
    body: _Handles
    point: _Floats
    distance: _Floats

class _RayHits(Protocol):
    body: _Handles
    fraction: _Floats
    point: _Floats
    normal: _Floats

class _ShapeHit(Protocol):
    body: int
    fraction: float
    point: list[float]
    normal: list[float]

class _Slid(Protocol):
    position: list[float]
    on_floor: bool
    on_wall: bool
    on_ceiling: bool
    floor: int | None

class Error(ValueError):
    kind: Literal["invalid", "unsupported", "stale_handle", "limit", "damaged", "io"]
    place: str

@final
class Shape:
    @staticmethod
    def circle(radius: float) -> Shape: ...
    @staticmethod
    def rect(width: float, height: float) -> Shape: ...
    @staticmethod
    def capsule(length: float, radius: float) -> Shape: ...
    @staticmethod
    def polygon(vertices: ArrayLike) -> Shape: ...
    @staticmethod
    def segment(a: ArrayLike, b: ArrayLike) -> Shape: ...
    @staticmethod
    def chain(points: ArrayLike, closed: bool = False) -> Shape: ...
    @staticmethod
    def compound(parts: Sequence[Shape]) -> Shape: ...
    def part(self, **options: Unpack[_PartFields]) -> Shape: ...

@final
class Snapshot: ...

@final
class World:
    def __new__(cls, **settings: Unpack[_Settings]) -> World: ...
    @staticmethod
    def from_json(text: str) -> World: ...
    @staticmethod
    def builtin(name: str, bodies: int | None = None) -> World: ...
    @staticmethod
    def load(path: str | PathLike[str]) -> World: ...
    @staticmethod
    def from_bytes(data: bytes) -> World: ...
    def save(self, path: str | PathLike[str]) -> None: ...
    def to_bytes(self) -> bytes: ...
    def snapshot(self) -> Snapshot: ...
    def restore(self, snapshot: Snapshot) -> None: ...
    def settings(self) -> _SettingsNow: ...
    def set_settings(self, **settings: Unpack[_Settings]) -> None: ...
    def set_threads(self, threads: int | None) -> None: ...
    def step(self, steps: int = 1) -> _Step: ...
    def step_count(self) -> int: ...
    def hash(self) -> int: ...
    def energy(self) -> _Energy: ...
    def top_speed(self) -> float: ...
    def add(self, shape: Shape, **fields: Unpack[_BodyFields]) -> int: ...
    def add_many(
        self, shape: Shape | Sequence[Shape], position: ArrayLike, **fields: Unpack[_ManyFields]
    ) -> _Handles: ...
    def add_circles(self, radius: ArrayLike, position: ArrayLike, **fields: Unpack[_ManyFields]) -> _Handles: ...
    def prepare(self) -> None: ...
    def remove(self, body: SupportsIndex) -> None: ...
    def remove_many(self, bodies: ArrayLike) -> None: ...
    def rows(self, bodies: ArrayLike) -> NDArray[np.int64]: ...
    def set_aside(self) -> _Handles: ...
    def pose(self, body: SupportsIndex) -> list[float]: ...
    def bodies(self) -> _Handles: ...
    def body(self, body: SupportsIndex) -> _Body: ...
    def edit(self, body: SupportsIndex, property: _Property, value: ArrayLike | None) -> None: ...
    def read_poses(self, *, origin: ArrayLike | None = None, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_velocities(self, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_masses(self) -> _Floats: ...
    def write_poses(self, bodies: ArrayLike, poses: ArrayLike) -> None: ...
    def write_velocities(self, bodies: ArrayLike, velocities: ArrayLike) -> None: ...
    def apply_forces(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def apply_impulse(self, body: SupportsIndex, impulse: ArrayLike, angular: float = 0.0) -> None: ...
    def apply_impulse_at(self, body: SupportsIndex, impulse: ArrayLike, point: ArrayLike) -> None: ...
    def apply_force_at(self, body: SupportsIndex, force: ArrayLike, point: ArrayLike) -> None: ...
    def set_target_pose(self, body: SupportsIndex, position: ArrayLike, angle: float) -> None: ...
    def wake(self, body: SupportsIndex) -> None: ...
    def join(self, a: SupportsIndex, b: SupportsIndex, kind: _JointKind, **fields: Unpack[_JointFields]) -> int: ...
    def couple(self, a: SupportsIndex, b: SupportsIndex, ratio: float, **fields: Unpack[_Strength]) -> int: ...
    def remove_joint(self, joint: SupportsIndex) -> None: ...
    def joints(self) -> _Handles: ...
    def joint(self, joint: SupportsIndex) -> _Joint: ...
    def edit_joint(self, joint: SupportsIndex, property: _JointProperty, value: ArrayLike | None) -> None: ...
    def set_motor_speeds(self, joints: ArrayLike, speeds: ArrayLike) -> None: ...
    def contacts(self) -> _Contacts: ...
    def contacts_of(self, bodies: ArrayLike) -> _Contacts: ...
    def stresses(self) -> _Floats: ...
    def events(self) -> _Events: ...
    def bodies_at(self, point: ArrayLike, **filter: Unpack[_Filter]) -> _Handles: ...
    def bodies_in_box(self, min: ArrayLike, max: ArrayLike, **filter: Unpack[_Filter]) -> _Handles: ...
    def bodies_overlapping(
        self, shape: Shape, position: ArrayLike, angle: float = 0.0, **filter: Unpack[_Filter]
    ) -> _Handles: ...
    def closest_point(self, point: ArrayLike, range: float = ..., **filter: Unpack[_Filter]) -> _Neighbour | None: ...
    def find_neighbours(self, points: ArrayLike, range: float, **filter: Unpack[_Filter]) -> _Neighbours: ...
    def cast_ray_all(self, origin: ArrayLike, travel: ArrayLike, **filter: Unpack[_Filter]) -> _RayHits: ...
    def cast_rays(self, origin: ArrayLike, travel: ArrayLike, **filter: Unpack[_Filter]) -> _RayHits: ...
    def cast_shape(
        self, shape: Shape, position: ArrayLike, travel: ArrayLike, angle: float = 0.0, **filter: Unpack[_Filter]
    ) -> _ShapeHit | None: ...
    def move_and_slide(
        self, shape: Shape, position: ArrayLike, motion: ArrayLike, **options: Unpack[_Slide]
    ) -> _Slid: ...

@final
class Worlds:
    def __new__(cls, worlds: Sequence[World]) -> Worlds: ...
    @staticmethod
    def repeat(template: World, count: int) -> Worlds: ...
    def set_threads(self, threads: int | None) -> None: ...
    def step(self, steps: int = 1) -> None: ...
    def reset(self, worlds: ArrayLike | None = None) -> None: ...
    def apply_forces(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def set_motor_speeds(self, joints: ArrayLike, speeds: ArrayLike) -> None: ...
    def read_states(self, bodies: ArrayLike, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def write_states(self, worlds: ArrayLike | None, bodies: ArrayLike, states: ArrayLike) -> None: ...
    def cast_rays(
        self, body: SupportsIndex, origin: ArrayLike, travel: ArrayLike, **filter: Unpack[_Filter]
    ) -> _RayHits: ...
    def __len__(self) -> int: ...
    def __getitem__(self, key: int, /) -> World: ...
    def __setitem__(self, key: int, value: World, /) -> None: ...
    def __delitem__(self, key: int, /) -> NoReturn: ...
