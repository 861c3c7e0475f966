//! From a world back to a scene.

use super::Scene;
use crate::{Fill, JointId, Source, World};

impl World {
    /// The world as it is now, as a scene: for the command, for `jostle-mpi`, or to edit by hand.
    ///
    /// Bodies keep their order, and close up over those that were removed; so do parts. Gears come after all other joints.
    /// A scene holds no forces, contacts or force law, and its time, counters and shear start from zero. To go on
    /// from a step bit for bit, [save](World::save) the world.
    ///
    /// ```
    /// let (mut world, _) = jostle::Scene::builtin("pile", Some(100))?.build()?;
    /// let (mut copy, _) = jostle::Scene::from_json(world.to_scene().to_json())?.build()?;
    /// (world.step()?, copy.step()?);
    /// assert_eq!(copy.hash(), world.hash());
    /// # Ok::<(), jostle::Error>(())
    /// ```
    pub fn to_scene(&self) -> Scene {
        let (mut scene, mut rows) = (Scene::new(self.settings().clone()), vec![0; self.row_count()]);
        let bodies = || self.bodies().flat_map(|id| self.body(id));
        bodies().for_each(|body| rows[body.id().index()] = scene.add(body.definition()));
        for body in bodies() {
            let later = body.ignored().filter(|&other| other > body.id());
            later.for_each(|other| scene.ignore(rows[body.id().index()], rows[other.index()]));
        }
        let is_gear = |&id: &JointId| self.joint(id).is_ok_and(|joint| joint.coupled().is_some());
        let (gears, joints): (Vec<_>, Vec<_>) = self.joints().partition(is_gear);
        for joint in joints.iter().chain(&gears).flat_map(|&id| self.joint(id)) {
            let [a, b] = match joint.coupled() {
                Some(coupled) => coupled.map(|id| joints.partition_point(|&earlier| earlier < id)),
                None => joint.bodies().map(|id| rows[id.index()]),
            };
            scene.join(a, b, joint.definition());
        }
        self.drives().for_each(|(id, drive)| scene.add_drive(rows[id.index()], drive.clone()));
        self.sinks().iter().for_each(|sink| scene.add_sink(sink.region));
        for Source { fill, rate, poured, .. } in self.sources() {
            scene.add_source(
                Fill { count: fill.count.map(|count| count.saturating_sub(*poured)), ..fill.clone() },
                *rate,
            );
        }
        scene
    }
}
