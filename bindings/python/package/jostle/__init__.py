"""A fast, deterministic 2D collision solver for thousands to millions of bodies.

Units are SI and radians, with y up. Bodies and joints are named by integer handles.
Arrays go in with any layout and numeric type, and come out as copies that the caller owns.
"""

from ._native import Error, Shape, Snapshot, World, Worlds, WorldsSnapshot, __version__

__all__ = ["Error", "Shape", "Snapshot", "World", "Worlds", "WorldsSnapshot", "__version__"]
