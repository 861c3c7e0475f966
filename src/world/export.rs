//! The dynamic bodies as particles, in the formats that OVITO and ParaView open.

use std::f64::consts::PI;
use std::fmt::{Arguments, Write};

use glam::DVec2;

use super::{Energy, Summary, World};
use crate::pipeline::cut::Cut;

/// A format of particles.
#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// See [`World::to_dump`].
    Dump,
    /// See [`World::to_vtk`].
    Vtk,
}

/// A stretch of a file: a header, which is the same on all ranks, and then each rank's rows.
#[allow(missing_docs)]
pub struct Section {
    pub header: String,
    pub rows: String,
}

/// A world, or one rank's share of it. Its calls are collective.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Share<'a> {
    pub world: &'a World,
    pub cut: Cut<'a>,
}

struct Particle {
    id: u64,
    material: u32,
    centre: DVec2,
    /// Of a disc with its area.
    radius: f32,
    mass: f32,
    /// Velocity and spin.
    motion: [f32; 3],
    stress: [f32; 3],
}

fn line(text: &mut String, line: Arguments) {
    let _ = writeln!(text, "{line}");
}

impl World {
    /// One frame of a LAMMPS text dump. Frames that follow each other in a file make a trajectory.
    ///
    /// Its columns are `id type x y z vx vy vz omegaz radius mass v_sxx v_syy v_sxy`. The first two are one more than the
    /// body's index and its material's id, and the last three are its [stress](World::stresses).
    pub fn to_dump(&self) -> String {
        Share::whole(self).text(Format::Dump)
    }

    /// A legacy VTK file of points, with the arrays `id`, `material`, `radius`, `mass`, `spin`, `velocity` and `stress`.
    /// The last has the three components of [`World::stresses`].
    pub fn to_vtk(&self) -> String {
        Share::whole(self).text(Format::Vtk)
    }
}

impl<'a> Share<'a> {
    /// All of it.
    pub fn whole(world: &'a World) -> Self {
        Self { world, cut: Cut::ALONE }
    }

    /// Of the whole world.
    pub fn summary(self) -> Summary {
        self.world.summary_beside(self.cut)
    }

    /// Likewise.
    pub fn energy(self) -> Energy {
        let Energy { kinetic, potential, stored } = self.world.energy();
        let [kinetic, potential, stored] = self.cut.total([kinetic, potential, stored]);
        Energy { kinetic, potential, stored }
    }

    fn text(self, format: Format) -> String {
        self.sections(format).into_iter().flat_map(|Section { header, rows }| [header, rows]).collect()
    }

    /// Of one frame.
    pub fn sections(self, format: Format) -> Vec<Section> {
        let particles = self.particles();
        let (counts, [rank, _]) = (self.cut.peers.gather(&[particles.len() as f64]), self.cut.peers.place());
        let [first, count] = [&counts[..rank], &counts].map(|counts| counts.iter().sum::<f64>() as usize);
        match format {
            Format::Dump => vec![Section { header: self.dump_header(&particles, count), rows: dump_rows(particles) }],
            Format::Vtk => self.vtk(&particles, first, count),
        }
    }

    fn particles(self) -> Vec<Particle> {
        let mut stresses = self.world.stresses();
        self.cut.add_to_owners(&mut stresses);
        Vec::from_iter(self.world.dynamic_bodies().map(|body| Particle {
            id: self.cut.id_of(body.id().index()),
            material: body.pieces().next().map_or(0, |piece| piece.material().id),
            centre: body.centre().into(),
            radius: (body.area() / PI).sqrt() as f32,
            mass: body.mass() as f32,
            motion: [body.velocity()[0], body.velocity()[1], body.spin()].map(|speed| speed as f32),
            stress: stresses[body.id().index()].map(|stress| stress as f32),
        }))
    }

    fn dump_header(self, particles: &[Particle], count: usize) -> String {
        let (wrap, mut text, mut most) = (self.world.simulation.wrap, String::new(), [f64::MIN; 5]);
        for &Particle { centre: DVec2 { x, y }, radius, .. } in particles {
            most.iter_mut().zip([-x, -y, x, y, radius.into()]).for_each(|(most, own)| *most = most.max(own));
        }
        self.cut.peers.max(&mut most);
        let [left, down, right, up, depth] = if count == 0 { [0.0, 0.0, 0.0, 0.0, 0.5] } else { most };
        let wraps = wrap.period.cmpgt(DVec2::ZERO);
        let low = DVec2::select(wraps, wrap.low, -DVec2::new(left, down) - depth);
        let high = DVec2::select(wraps, wrap.low + wrap.period, DVec2::new(right, up) + depth);
        let [along_x, along_y] = [wraps.x, wraps.y].map(|wraps| if wraps { "pp" } else { "ff" });

        line(&mut text, format_args!("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{count}", self.world.step_count()));
        let (tilt, is_tilted) = (wrap.offset, wrap.offset != 0.0 || wrap.slide != 0.0);
        let tilts = if is_tilted { "xy xz yz " } else { "" };
        line(&mut text, format_args!("ITEM: BOX BOUNDS {tilts}{along_x} {along_y} ff"));
        for [low, high, tilt] in
            [[low.x + tilt.min(0.0), high.x + tilt.max(0.0), tilt], [low.y, high.y, 0.0], [-depth, depth, 0.0]]
        {
            let tilt = if is_tilted { format!(" {tilt:?}") } else { String::new() };
            line(&mut text, format_args!("{low:?} {high:?}{tilt}"));
        }
        text + "ITEM: ATOMS id type x y z vx vy vz omegaz radius mass v_sxx v_syy v_sxy\n"
    }

    /// These particles come after the `first` of all `count`.
    fn vtk(self, particles: &[Particle], first: usize, count: usize) -> Vec<Section> {
        let (step, time, numbers) = (self.world.step_count(), self.world.time(), 2 * count);
        let section = |header: String, row: &dyn Fn(&mut String, usize, &Particle)| {
            let mut rows = String::new();
            (first..).zip(particles).for_each(|(number, particle)| row(&mut rows, number, particle));
            Section { header: header + "\n", rows }
        };
        macro_rules! section {
            ($header:literal, |$number:pat_param, $particle:pat_param| $($row:tt)*) => {
                section(format!($header), &|text, $number, $particle| line(text, format_args!($($row)*)))
            };
        }
        vec![
            section!(
                "# vtk DataFile Version 3.0\njostle, step {step}, {time:?} s\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {count} double",
                |_, it| "{:?} {:?} 0",
                it.centre.x,
                it.centre.y
            ),
            section!("CELLS {count} {numbers}", |number, _| "1 {number}"),
            section!("CELL_TYPES {count}", |_, _| "1"),
            section!("POINT_DATA {count}\nFIELD bodies 7\nid 1 {count} int", |_, it| "{}", it.id),
            section!("material 1 {count} unsigned_int", |_, it| "{}", it.material),
            section!("radius 1 {count} float", |_, it| "{:?}", it.radius),
            section!("mass 1 {count} float", |_, it| "{:?}", it.mass),
            section!("spin 1 {count} float", |_, it| "{:?}", it.motion[2]),
            section!("velocity 3 {count} float", |_, it| "{:?} {:?} 0", it.motion[0], it.motion[1]),
            section!("stress 3 {count} float", |_, it| "{:?} {:?} {:?}", it.stress[0], it.stress[1], it.stress[2]),
        ]
    }
}

fn dump_rows(particles: Vec<Particle>) -> String {
    let mut text = String::new();
    for Particle { id, material, centre: DVec2 { x, y }, radius, mass, motion: [vx, vy, spin], stress } in particles {
        let (id, kind, [xx, yy, xy]) = (u128::from(id) + 1, u64::from(material) + 1, stress);
        line(
            &mut text,
            format_args!("{id} {kind} {x:?} {y:?} 0 {vx:?} {vy:?} 0 {spin:?} {radius:?} {mass:?} {xx:?} {yy:?} {xy:?}"),
        );
    }
    text
}
