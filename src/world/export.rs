//! The dynamic bodies as particles, in the formats that OVITO and ParaView open.

use std::f64::consts::PI;
use std::fmt::{Arguments, Write};

use glam::DVec2;

use super::World;

struct Particle {
    index: usize,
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
    fn particles(&self) -> Vec<Particle> {
        let stresses = self.stresses();
        Vec::from_iter(self.dynamic_bodies().map(|body| Particle {
            index: body.id().index(),
            material: body.pieces().next().map_or(0, |piece| piece.material().id),
            centre: body.centre().into(),
            radius: (body.area() / PI).sqrt() as f32,
            mass: body.mass() as f32,
            motion: [body.velocity()[0], body.velocity()[1], body.spin()].map(|speed| speed as f32),
            stress: stresses[body.id().index()].map(|stress| stress as f32),
        }))
    }

    /// One frame of a LAMMPS text dump. Frames that follow each other in a file make a trajectory.
    ///
    /// Its columns are `id type x y z vx vy vz omegaz radius mass v_sxx v_syy v_sxy`. The first two are one more than the
    /// body's index and its material's id, and the last three are its [stress](World::stresses).
    pub fn to_dump(&self) -> String {
        let (particles, wrap, mut text) = (self.particles(), self.simulation.wrap, String::new());
        let depth = particles.iter().map(|particle| f64::from(particle.radius)).reduce(f64::max).unwrap_or(0.5);
        let (wraps, centres) = (wrap.period.cmpgt(DVec2::ZERO), || particles.iter().map(|particle| particle.centre));
        let low = DVec2::select(wraps, wrap.low, centres().reduce(DVec2::min).unwrap_or_default() - depth);
        let high =
            DVec2::select(wraps, wrap.low + wrap.period, centres().reduce(DVec2::max).unwrap_or_default() + depth);
        let [along_x, along_y] = [wraps.x, wraps.y].map(|wraps| if wraps { "pp" } else { "ff" });

        line(
            &mut text,
            format_args!("ITEM: TIMESTEP\n{}\nITEM: NUMBER OF ATOMS\n{}", self.step_count(), particles.len()),
        );
        let (tilt, is_tilted) = (wrap.offset, wrap.offset != 0.0 || wrap.slide != 0.0);
        let tilts = if is_tilted { "xy xz yz " } else { "" };
        line(&mut text, format_args!("ITEM: BOX BOUNDS {tilts}{along_x} {along_y} ff"));
        for [low, high, tilt] in
            [[low.x + tilt.min(0.0), high.x + tilt.max(0.0), tilt], [low.y, high.y, 0.0], [-depth, depth, 0.0]]
        {
            let tilt = if is_tilted { format!(" {tilt:?}") } else { String::new() };
            line(&mut text, format_args!("{low:?} {high:?}{tilt}"));
        }
        text.push_str("ITEM: ATOMS id type x y z vx vy vz omegaz radius mass v_sxx v_syy v_sxy\n");
        for Particle { index, material, centre: DVec2 { x, y }, radius, mass, motion: [vx, vy, spin], stress } in
            particles
        {
            let (id, kind, [xx, yy, xy]) = (index + 1, u64::from(material) + 1, stress);
            line(
                &mut text,
                format_args!(
                    "{id} {kind} {x:?} {y:?} 0 {vx:?} {vy:?} 0 {spin:?} {radius:?} {mass:?} {xx:?} {yy:?} {xy:?}"
                ),
            );
        }
        text
    }

    /// A legacy VTK file of points, with the arrays `id`, `material`, `radius`, `mass`, `spin`, `velocity` and `stress`.
    /// The last has the three components of [`World::stresses`].
    pub fn to_vtk(&self) -> String {
        let (particles, mut text) = (self.particles(), String::new());
        let (count, step, time) = (particles.len(), self.step_count(), self.time());
        let mut block = |header: Arguments, row: &dyn Fn(&mut String, usize, &Particle)| {
            line(&mut text, header);
            particles.iter().enumerate().for_each(|(number, particle)| row(&mut text, number, particle));
        };
        macro_rules! block {
            ($header:literal, |$number:pat_param, $particle:pat_param| $($row:tt)*) => {
                block(format_args!($header), &|text, $number, $particle| line(text, format_args!($($row)*)))
            };
        }
        block!(
            "# vtk DataFile Version 3.0\njostle, step {step}, {time:?} s\nASCII\nDATASET UNSTRUCTURED_GRID\nPOINTS {count} double",
            |_, it| "{:?} {:?} 0",
            it.centre.x,
            it.centre.y
        );
        let numbers = 2 * count;
        block!("CELLS {count} {numbers}", |number, _| "1 {number}");
        block!("CELL_TYPES {count}", |_, _| "1");
        block!("POINT_DATA {count}\nFIELD bodies 7\nid 1 {count} int", |_, it| "{}", it.index);
        block!("material 1 {count} unsigned_int", |_, it| "{}", it.material);
        block!("radius 1 {count} float", |_, it| "{:?}", it.radius);
        block!("mass 1 {count} float", |_, it| "{:?}", it.mass);
        block!("spin 1 {count} float", |_, it| "{:?}", it.motion[2]);
        block!("velocity 3 {count} float", |_, it| "{:?} {:?} 0", it.motion[0], it.motion[1]);
        block!("stress 3 {count} float", |_, it| "{:?} {:?} {:?}", it.stress[0], it.stress[1], it.stress[2]);
        text
    }
}
