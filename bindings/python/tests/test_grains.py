"""Experiments on grains, and their files in other people's readers."""

from pathlib import Path

import ase.io
import meshio
import numpy as np
import pytest
from ase.calculators.lammps.unitconvert import convert
from numpy.testing import assert_allclose, assert_array_equal

from jostle import Error, Shape, World

GRAIN = Shape.circle(0.5)


def sheared() -> World:
    world = World(model="grains", gravity=(0, 0), wrap_x=(0, 8), wrap_y=(0, 8), shear_rate=0.5, substeps=8)
    world.fill(GRAIN, [(0, 0), (8, 8)], scale=(0.8, 1.2), spacing=0.98, seed=3, material_id=2)
    world.step(30)
    return world


def test_ase_reads_a_dump(tmp_path: Path) -> None:
    world = sheared()
    first = world.to_dump()
    world.step(30)
    (tmp_path / "cell.dump").write_text(first + world.to_dump())
    _, atoms = ase.io.read(tmp_path / "cell.dump", ":", "lammps-dump-text")
    assert_array_equal(atoms.positions[:, :2], world.read_poses()[:, :2])
    assert_allclose(np.abs(atoms.cell[:2, :2]), [(8, 0), (4, 8)], atol=1e-4)
    assert list(atoms.pbc) == [True, True, False]
    velocities = convert(atoms.get_velocities(), "velocity", "ASE", "metal")
    assert_allclose(velocities[:, :2], world.read_velocities()[:, :2], rtol=1e-6)
    stresses = np.column_stack([atoms.arrays[f"v_s{axes}"] for axes in ("xx", "yy", "xy")])
    assert_allclose(stresses, world.stresses(), rtol=1e-6)


def test_meshio_reads_vtk(tmp_path: Path) -> None:
    world = sheared()
    (tmp_path / "cell.vtk").write_text(world.to_vtk())
    mesh = meshio.read(tmp_path / "cell.vtk")
    assert_array_equal(mesh.points[:, :2], world.read_poses()[:, :2])
    assert_array_equal(mesh.cells_dict["vertex"][:, 0], mesh.point_data["id"].ravel())
    assert_allclose(np.pi * mesh.point_data["radius"].ravel() ** 2, world.read_areas(), rtol=1e-6)
    assert_allclose(mesh.point_data["velocity"][:, :2], world.read_velocities()[:, :2], rtol=1e-6)
    assert set(mesh.point_data["material"].ravel()) == {2}
    assert_allclose(mesh.point_data["stress"], world.stresses(), rtol=1e-6)
    assert_allclose(np.average(world.stresses(), axis=0, weights=world.read_areas()), world.summary().stress)
    assert world.summary().stress[0] < 0


def test_grains_are_poured_shaken_and_drained() -> None:
    world = World(model="grains", youngs_modulus=1e7)
    plate, lid, rake = (world.add(Shape.rect(2, 1), kind="kinematic", position=(x, 0)) for x in (20, 30, 40))
    world.set_drive(plate, "oscillation", amplitude=(0, 1, 0), frequency=0.125)
    world.set_drive(lid, "press", force=(0, 3), mass=6)
    world.set_drive(rake, "path", poses=[(0, 40, 0, 0), (4, 48, 0, 0)])
    (kite,) = world.fill(GRAIN, [(0, 0), (9, 3)], count=1, mass=1)
    world.set_drive(kite, "force", force=(0, 10))
    with pytest.raises(Error, match="dt: is too long"):
        world.step()
    world.set_settings(youngs_modulus=None)
    world.add_source(GRAIN, [(2, 0), (9, 3)], 5.25, velocity=(0, -9))
    world.add_sink([(-9, -9), (19, -1)])
    world.step(120)

    assert world.time() == pytest.approx(2)
    assert_allclose(world.read_poses([plate, lid, rake])[:, :2], [(20, 1), (30, 1), (44, 0)], atol=0.02)
    assert [drive.kind for drive in world.drives()] == ["oscillation", "press", "path", "force"]
    assert world.sources()[0].poured == 10 == world.sinks()[0].removed + world.summary().count - 1
    world.remove_source(0)
    world.remove_sink(0)
    world.set_drive(plate, None)
    assert (world.sources(), world.sinks(), len(world.drives())) == ([], [], 3)
