from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from os import PathLike
from typing import Any, Literal, NoReturn, Protocol, SupportsIndex, TypeAlias, TypedDict, final

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from typing_extensions import Unpack

__all__ = ["Error", "Shape", "Snapshot", "World", "Worlds", "WorldsSnapshot", "__version__"]
__version__: str

_Floats: TypeAlias = NDArray[np.float64]
_Reals: TypeAlias = NDArray[np.floating[Any]]
_Handles: TypeAlias = NDArray[np.int64]
_Kind: TypeAlias = Literal["dynamic", "static", "kinematic"]
_Model: TypeAlias = Literal["rigid", "arcade", "soft", "grains"]
_DriveKind: TypeAlias = Literal["oscillation", "path", "force", "press"]
_Width: TypeAlias = Literal["scalar", "sse2", "avx2", "avx512", "neon"]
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
    "inertia",
    "centre",
    "surface_speed",
    "material_id",
    "group",
    "enabled",
    "can_sleep",
]

# Keyword arguments.

class _PairFields(TypedDict, total=False):
    friction: float | None
    restitution: float | None
    rolling_resistance: float | None

class _PairMaterial(_PairFields):
    a: int
    b: int

class _Settings(TypedDict, total=False):
    gravity: ArrayLike
    dt: float
    substeps: int
    model: _Model
    sleep: bool
    stiffness: float
    exponent: float
    contact_damping: float
    normal_stiffness: float
    tangent_stiffness: float | None
    youngs_modulus: float | None
    poisson_ratio: float
    cohesion: float
    shear_rate: float
    static_friction_speed: float
    wrap_x: ArrayLike | None
    wrap_y: ArrayLike | None
    events: bool
    hit_speed: float
    pair_materials: Sequence[_PairMaterial]

class _SharedFields(TypedDict, total=False):
    angle: ArrayLike
    friction: ArrayLike
    restitution: ArrayLike
    rolling_resistance: ArrayLike
    category: ArrayLike
    mask: ArrayLike
    sensor: ArrayLike
    surface_speed: ArrayLike
    material_id: ArrayLike
    group: ArrayLike
    density: ArrayLike
    user_data: ArrayLike

class _PartFields(_SharedFields, total=False):
    position: ArrayLike

class _ManyFields(_SharedFields, total=False):
    kind: _Kind
    velocity: ArrayLike
    spin: ArrayLike
    mass: ArrayLike | None
    fixed_rotation: ArrayLike
    gravity_scale: ArrayLike
    linear_damping: ArrayLike
    angular_damping: ArrayLike
    bullet: ArrayLike
    one_way: ArrayLike | None
    centre: ArrayLike | None
    inertia: ArrayLike | None
    enabled: ArrayLike
    can_sleep: ArrayLike
    asleep: ArrayLike

class _BodyFields(_ManyFields, total=False):
    position: ArrayLike

class _FillFields(_ManyFields, total=False):
    scale: ArrayLike
    seed: int
    count: int | None
    spacing: float | None

class _DriveFields(TypedDict, total=False):
    amplitude: ArrayLike
    frequency: float
    phase: float
    poses: ArrayLike
    repeat: bool
    force: ArrayLike
    torque: float
    mass: float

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
    normal_stiffness: float
    tangent_stiffness: float | None
    youngs_modulus: float | None
    poisson_ratio: float
    cohesion: float
    shear_rate: float
    static_friction_speed: float
    wrap_x: list[float] | None
    wrap_y: list[float] | None
    events: bool
    hit_speed: float
    pair_materials: list[_PairMaterial]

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
    part: int
    sensor: bool

class _Part(Protocol):
    body: int
    part: int
    shape: Shape
    position: list[float]
    angle: float
    friction: float
    restitution: float
    rolling_resistance: float
    surface_speed: float
    material_id: int
    category: int
    mask: int
    group: int
    sensor: bool
    density: float | None
    user_data: int
    area: float
    pieces: list[_Piece]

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
    enabled: bool
    area: float
    parts: list[int]
    ignored: list[int]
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
    parts: NDArray[np.int64]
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
    parts_entered: NDArray[np.int64]
    parts_left: NDArray[np.int64]
    hits: _Impacts
    broken: _Breaks

class _Neighbour(Protocol):
    body: int
    part: int
    point: list[float]
    distance: float

class _Neighbours(Protocol):
    row: NDArray[np.int64]
    body: _Handles
    part: NDArray[np.int64]
    point: _Floats
    distance: _Floats

class _RayHits(Protocol):
    body: _Handles
    part: NDArray[np.int64]
    fraction: _Floats
    point: _Floats
    normal: _Floats

class _ShapeHit(Protocol):
    body: int
    part: int
    fraction: float
    point: list[float]
    normal: list[float]

class _Slid(Protocol):
    position: list[float]
    on_floor: bool
    on_wall: bool
    on_ceiling: bool
    floor: int | None
    floor_part: int | None

class _Summary(Protocol):
    count: int
    area: float
    stress: list[float]
    contacts_per_body: float

class _Source(Protocol):
    region: list[list[float]]
    rate: float
    poured: int

class _Sink(Protocol):
    region: list[list[float]]
    removed: int
    mass: float

class _Drive(Protocol):
    body: int
    kind: _DriveKind
    def __getattr__(self, field: str) -> Any: ...

class _WarmStarts(Protocol):
    bodies: _Handles
    pieces: NDArray[np.uint32]
    impulses: NDArray[np.float32]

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
    def to_json(self) -> str: ...
    def snapshot(self, into: Snapshot | None = None) -> Snapshot: ...
    def restore(self, snapshot: Snapshot) -> None: ...
    def settings(self) -> _SettingsNow: ...
    def set_settings(self, **settings: Unpack[_Settings]) -> None: ...
    def set_threads(self, threads: int | None) -> None: ...
    def threads(self) -> int: ...
    def vector_width(self) -> _Width: ...
    def set_vector_width(self, width: _Width) -> None: ...
    def set_pair_material(self, a: int, b: int, **fields: Unpack[_PairFields]) -> None: ...
    def set_force_law(self, forces: ArrayLike) -> None: ...
    def step(self, steps: int = 1) -> _Step: ...
    def step_count(self) -> int: ...
    def hash(self) -> int: ...
    def energy(self) -> _Energy: ...
    def time(self) -> float: ...
    def summary(self) -> _Summary: ...
    def to_dump(self) -> str: ...
    def to_vtk(self) -> str: ...
    def fill(self, shape: Shape, region: ArrayLike, **fields: Unpack[_FillFields]) -> _Handles: ...
    def add_source(self, shape: Shape, region: ArrayLike, rate: float, **fields: Unpack[_FillFields]) -> None: ...
    def add_sink(self, region: ArrayLike) -> None: ...
    def sources(self) -> list[_Source]: ...
    def sinks(self) -> list[_Sink]: ...
    def remove_source(self, index: int) -> None: ...
    def remove_sink(self, index: int) -> None: ...
    def set_drive(self, body: SupportsIndex, kind: _DriveKind | None, **fields: Unpack[_DriveFields]) -> None: ...
    def drives(self) -> list[_Drive]: ...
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
    def edit_many(self, bodies: ArrayLike, property: _Property, value: ArrayLike | None) -> None: ...
    def definition(self, body: SupportsIndex) -> dict[str, Any]: ...
    def moved_bodies(self) -> _Handles: ...
    def body_count(self) -> int: ...
    def row_count(self) -> int: ...
    def set_ignored(self, a: SupportsIndex, b: SupportsIndex, ignored: bool = True) -> None: ...
    def part(self, body: SupportsIndex, part: SupportsIndex) -> _Part: ...
    def add_part(self, body: SupportsIndex, shape: Shape, **fields: Unpack[_PartFields]) -> int: ...
    def set_part(
        self, body: SupportsIndex, part: SupportsIndex, shape: Shape | None = None, **fields: Unpack[_PartFields]
    ) -> None: ...
    def remove_part(self, body: SupportsIndex, part: SupportsIndex) -> None: ...
    def read_poses(
        self, bodies: ArrayLike | None = None, *, origin: ArrayLike | None = None, dtype: DTypeLike | None = None
    ) -> _Reals: ...
    def read_velocities(self, bodies: ArrayLike | None = None, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_masses(self) -> _Floats: ...
    def read_areas(self) -> _Floats: ...
    def write_poses(self, bodies: ArrayLike, poses: ArrayLike) -> None: ...
    def write_velocities(self, bodies: ArrayLike, velocities: ArrayLike) -> None: ...
    def apply_forces(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def apply_forces_at(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def apply_impulses(self, bodies: ArrayLike, impulses: ArrayLike) -> None: ...
    def apply_impulses_at(self, bodies: ArrayLike, impulses: ArrayLike) -> None: ...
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
    def joint_definition(self, joint: SupportsIndex) -> dict[str, Any]: ...
    def edit_joint(self, joint: SupportsIndex, property: _JointProperty, value: ArrayLike | None) -> None: ...
    def set_motor_speeds(self, joints: ArrayLike, speeds: ArrayLike) -> None: ...
    def contacts(self) -> _Contacts: ...
    def contacts_of(self, bodies: ArrayLike) -> _Contacts: ...
    def warm_starts(self, bodies: ArrayLike) -> _WarmStarts: ...
    def set_warm_starts(self, bodies: ArrayLike, starts: _WarmStarts) -> None: ...
    def tree_boxes(self) -> _Floats: ...
    def stresses(self) -> _Floats: ...
    def events(self) -> _Events: ...
    def bodies_at(self, point: ArrayLike, **filter: Unpack[_Filter]) -> _Handles: ...
    def bodies_in_box(self, min: ArrayLike, max: ArrayLike, **filter: Unpack[_Filter]) -> _Handles: ...
    def bodies_overlapping(
        self, shape: Shape, position: ArrayLike, angle: float = 0.0, **filter: Unpack[_Filter]
    ) -> _Handles: ...
    def parts_at(self, point: ArrayLike, **filter: Unpack[_Filter]) -> NDArray[np.int64]: ...
    def parts_in_box(self, min: ArrayLike, max: ArrayLike, **filter: Unpack[_Filter]) -> NDArray[np.int64]: ...
    def parts_overlapping(
        self, shape: Shape, position: ArrayLike, angle: float = 0.0, **filter: Unpack[_Filter]
    ) -> NDArray[np.int64]: ...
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
    def _repr_svg_(self) -> str: ...

@final
class WorldsSnapshot: ...

@final
class Worlds:
    def __new__(cls, worlds: Sequence[World]) -> Worlds: ...
    @staticmethod
    def repeat(template: World, count: int) -> Worlds: ...
    def set_threads(self, threads: int | None) -> None: ...
    def step(self, steps: int = 1) -> None: ...
    def reset(self, worlds: ArrayLike | None = None) -> None: ...
    def reset_to(self, worlds: ArrayLike | None, starts: World | Iterable[World]) -> None: ...
    def snapshot(self, into: WorldsSnapshot | None = None) -> WorldsSnapshot: ...
    def restore(self, snapshot: WorldsSnapshot) -> None: ...
    def edit(self, index: int) -> AbstractContextManager[World, None]: ...
    def apply_forces(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def apply_forces_at(self, bodies: ArrayLike, forces: ArrayLike) -> None: ...
    def apply_impulses(self, bodies: ArrayLike, impulses: ArrayLike) -> None: ...
    def apply_impulses_at(self, bodies: ArrayLike, impulses: ArrayLike) -> None: ...
    def set_motor_speeds(self, joints: ArrayLike, speeds: ArrayLike) -> None: ...
    def set_motor_max_forces(self, joints: ArrayLike, forces: ArrayLike) -> None: ...
    def set_spring_targets(self, joints: ArrayLike, targets: ArrayLike) -> None: ...
    def write_states(self, worlds: ArrayLike | None, bodies: ArrayLike, states: ArrayLike) -> None: ...
    def set_masses(self, worlds: ArrayLike | None, bodies: ArrayLike, masses: ArrayLike) -> None: ...
    def set_frictions(self, worlds: ArrayLike | None, bodies: ArrayLike, frictions: ArrayLike) -> None: ...
    def set_gravities(self, worlds: ArrayLike | None, gravities: ArrayLike) -> None: ...
    def set_chains(self, worlds: ArrayLike | None, body: SupportsIndex, points: ArrayLike) -> None: ...
    def read_states(self, bodies: ArrayLike, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_joint_states(self, joints: ArrayLike, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_touches(self, bodies: ArrayLike, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_part_touches(self, parts: ArrayLike, *, dtype: DTypeLike | None = None) -> _Reals: ...
    def read_asleep(self, bodies: ArrayLike) -> NDArray[np.bool_]: ...
    def cast_rays(
        self, body: SupportsIndex, origin: ArrayLike, travel: ArrayLike, **filter: Unpack[_Filter]
    ) -> _RayHits: ...
    def cast_rays_each(
        self, body: SupportsIndex | None, origin: ArrayLike, travel: ArrayLike, **filter: Unpack[_Filter]
    ) -> _RayHits: ...
    def __len__(self) -> int: ...
    def __getitem__(self, key: int, /) -> World: ...
    def __setitem__(self, key: int, value: World, /) -> None: ...
    def __delitem__(self, key: int, /) -> NoReturn: ...
