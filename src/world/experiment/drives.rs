//! Driven bodies. A kinematic one gets the steady velocity that brings it to its next pose in a step.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};

use crate::def::check;
use crate::limits::MAX_SPEED;
use crate::pipeline::cut::Cut;
use crate::{BodyId, Drive, Error, World};

impl World {
    /// Has a body driven from now on, in place of any earlier drive. A path puts it at its pose at once. With `None`, it
    /// keeps the velocity that it has.
    ///
    /// A drive is idle while its body is disabled or of another kind, and goes when the body does.
    ///
    /// ```
    /// # use jostle::{Body, Drive, Shape, World};
    /// let mut world = World::default();
    /// let plate = world.add(Body::kinematic(Shape::rect(10.0, 1.0)))?;
    /// world.set_drive(plate, Some(Drive::oscillation([0.0, 0.1, 0.0], 15.0, 0.0)))?;
    /// world.step()?;
    /// assert!((world.body(plate)?.position()[1] - 0.1).abs() < 1e-6);
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn set_drive(&mut self, id: BodyId, drive: Option<Drive>) -> Result<(), Error> {
        self.check_drive(id, drive.as_ref())?;
        if let Some(Drive::Path { poses, repeat, time }) = &drive {
            let DVec3 { x, y, z: angle } = pose_at(poses, within_table(poses, *repeat, *time));
            self.body_mut(id)?.set_pose([x, y], angle)?;
        }
        self.resume_drive(id, drive)
    }

    pub(in crate::world) fn check_drive(&self, id: BodyId, drive: Option<&Drive>) -> Result<(), Error> {
        let kind = self.store().kind(self.resolve(id)?);
        drive.map_or(Ok(()), |drive| drive.validate().and_then(|()| drive.check_body(kind, self.settings().model)))
    }

    /// Leaves the body where it is.
    pub(in crate::world) fn resume_drive(&mut self, id: BodyId, drive: Option<Drive>) -> Result<(), Error> {
        self.body_mut(id)?.wake();
        let drives = &mut self.experiment().drives;
        let first = drives.partition_point(|&(other, _)| other < id);
        let end = first + usize::from(drives.get(first).is_some_and(|&(other, _)| other == id));
        drives.splice(first..end, drive.map(|drive| (id, drive)));
        Ok(())
    }

    /// Each driven body and its drive, in the order of their indices.
    pub fn drives(&self) -> impl Iterator<Item = (BodyId, &Drive)> {
        self.state()
            .experiment
            .drives
            .iter()
            .filter(|&&(id, _)| self.resolve(id).is_ok())
            .map(|(id, drive)| (*id, drive))
    }

    fn active_drives(&self) -> impl Iterator<Item = (u32, &Drive)> {
        let drives = self.drives().map(|(id, drive)| (id.0.index, drive));
        drives.filter(|&(body, drive)| self.store().flags(self.store().root_of(body)).kind() == drive.kind())
    }

    /// The velocity and the spin of each that follows an oscillation or a path.
    pub(super) fn plan_drives(&self, cut: Cut) -> Result<Vec<(u32, DVec3)>, Error> {
        let (store, dt, mut motions) = (self.store(), self.settings().dt, Vec::new());
        for (body, drive) in self.active_drives() {
            let way = match *drive {
                Drive::Oscillation { amplitude, frequency, phase } => {
                    DVec3::from(amplitude) * (libm::sin(phase + TAU * frequency * dt) - libm::sin(phase))
                }
                Drive::Path { ref poses, repeat, time } => {
                    let target = pose_at(poses, within_table(poses, repeat, time + dt));
                    let turn = libm::remainder(target.z - store.angle[store.root_of(body)], TAU);
                    self.simulation.wrap.shortest(target.truncate() - store.origin(body)).extend(turn)
                }
                Drive::Force { .. } | Drive::Press { .. } => continue,
            };
            let motion = way / dt;
            let checked = check::velocity("velocity", motion.truncate().into()).and(check::spin("spin", motion.z));
            checked.map_err(|error| error.within(format_args!("the drive of bodies[{}]", cut.id_of(body as usize))))?;
            motions.push((body, motion));
        }
        Ok(motions)
    }

    pub(super) fn drive_bodies(&mut self, motions: &[(u32, DVec3)]) {
        motions.iter().for_each(|&(body, motion)| self.steer(body, motion));
        let loads = Vec::from_iter(self.active_drives().filter_map(|(body, drive)| match *drive {
            Drive::Force { force: [x, y], torque } => Some((body, [x as f32, y as f32, torque as f32])),
            _ => None,
        }));
        // A sleeper gets its load too, in case the step wakes it.
        loads.into_iter().for_each(|(body, load)| self.simulation.state.forces.add(body, load));
    }

    /// Leaves a body at rest asleep.
    fn steer(&mut self, body: u32, motion: DVec3) {
        let row = motion.as_vec3().to_array();
        if self.store().motion[self.store().root_of(body)][..3] != row {
            self.simulation.set_velocity(body, row);
        }
    }

    /// Call after a step.
    pub(super) fn follow_drives(&mut self, cut: Cut) {
        let pistons = Vec::from_iter(self.active_drives().filter_map(|(body, drive)| match *drive {
            Drive::Press { force, mass } => Some((body, self.pressed(body, force.into(), mass, cut))),
            _ => None,
        }));
        pistons.into_iter().for_each(|(body, motion)| self.steer(body, motion));

        let state = &mut self.simulation.state;
        state.experiment.drives.retain(|&(id, _)| state.store.resolve(id).is_ok());
        for (_, drive) in &mut state.experiment.drives {
            match drive {
                Drive::Oscillation { frequency, phase, .. } => {
                    *phase = libm::remainder(*phase + TAU * *frequency * state.settings.dt, TAU)
                }
                Drive::Path { poses, repeat, time } => *time = within_table(poses, *repeat, *time + state.settings.dt),
                Drive::Force { .. } | Drive::Press { .. } => {}
            }
        }
    }

    /// A piston's motion in the next step. Along the force, with the load `L` of its contacts, their stiffness `K`, and its
    /// mass `M` with that of the balls that it touches:
    ///
    /// ```text
    /// M (v' - v) = dt (F + L - K v' dt)        with the last term within ± L
    /// ```
    ///
    /// That is implicit in the springs, so it holds at a step much longer than their period. The bound is for balls that are
    /// loose, and give way in place of their springs.
    fn pressed(&self, body: u32, force: DVec2, mass: f64, cut: Cut) -> DVec3 {
        let (store, results, axis) = (self.store(), self.simulation.results(), force.normalize());
        let (root, dt, h) = (store.root_of(body), self.settings().dt, f64::from(self.settings().substep()));
        let (mut net, mut mass, mut stiffness) =
            if cut.peers.place()[0] == 0 { (force, mass, 0.0) } else { Default::default() };
        for touch in results.listed_touches().filter(|touch| touch.contact.a as usize == root) {
            let (load, ball) = (results.force(touch, 0), 1.0 / f64::from(store.motion[touch.contact.b as usize][3]));
            // Twice the secant covers a spring that stiffens. None is stiffer than a substep can follow.
            let secant = load.length() / f64::from(-touch.contact.separation).max(f64::MIN_POSITIVE);
            (net, mass, stiffness) = (net - load, mass + ball, stiffness + (2.0 * secant).min(ball / (h * h)));
        }
        [net.x, net.y, mass, stiffness] = cut.total([net.x, net.y, mass, stiffness]);
        let [vx, vy, spin, _] = store.motion[root].map(f64::from);
        let (velocity, before) = (DVec2::new(vx, vy), DVec2::new(vx, vy).dot(axis));
        let (free, bound) = (before + dt * net.dot(axis) / mass, dt * (net - force).dot(axis).abs() / mass);
        let after = free + (free * mass / (mass + dt * dt * stiffness) - free).min(bound).max(-bound);
        let new = velocity + axis * (after - before);
        if new.is_finite() { new.clamp(DVec2::splat(-MAX_SPEED), DVec2::splat(MAX_SPEED)) } else { velocity }
            .extend(spin)
    }
}

/// The same moment, no later than the last row's.
fn within_table(poses: &[[f64; 4]], repeat: bool, time: f64) -> f64 {
    let [first, last] = [poses[0][0], poses[poses.len() - 1][0]];
    if repeat && time > last && last > first { first + libm::fmod(time - first, last - first) } else { time.min(last) }
}

fn pose_at(poses: &[[f64; 4]], time: f64) -> DVec3 {
    let next = poses.partition_point(|pose| pose[0] <= time);
    let [(from, one), (to, two)] = [next.saturating_sub(1), next.min(poses.len() - 1)].map(|row| {
        let [time, pose @ ..] = poses[row];
        (time, DVec3::from(pose))
    });
    if to > from { one + (two - one) * ((time - from) / (to - from)) } else { one }
}
