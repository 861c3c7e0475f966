//! What only some bodies and colliders have.

use super::numbers::{bounded, is_pose_in_body};
use super::{Verdict, ensure};
use crate::def::PartNotes;
use crate::limits::{INERTIA, MAX_SIZE, MAX_SPEED};
use crate::store::{BodyNotes, Flags, Store};
use crate::{BodyKind, Model};

pub(super) fn validate(store: &Store, model: Model) -> Verdict {
    for body in store.catalog.bodies.keys().map(|key| key.index) {
        let checked = of_body(store, body).and_then(|()| of_parts(store, body, model));
        checked.map_err(|error| error.within(format_args!("bodies[{body}]")))?;
    }
    Ok(())
}

fn of_body(store: &Store, body: u32) -> Verdict {
    let (catalog, BodyNotes { centre, inertia, resumes, ignored, .. }) = (&store.catalog, store.catalog.notes(body));
    let is_balanced = centre.is_none_or(|centre| bounded(centre.to_array(), MAX_SIZE));
    ensure!(is_balanced && inertia.is_none_or(|inertia| INERTIA.contains(&inertia)), "its balance is out of range");
    if let Some(resumes) = resumes {
        ensure!(catalog.bodies[body].flags.has(Flags::SET_ASIDE), "it is not enabled, yet takes part");
        let limit = if resumes.kind == BodyKind::Static { 0.0 } else { 8.0 * MAX_SPEED };
        ensure!(bounded(resumes.velocity, limit), "the speed that it will resume with is out of range");
    }
    let is_mutual = |&other: &u32| other != body && catalog.bodies.is_live(other) && catalog.ignores(other, body);
    ensure!(
        ignored.is_sorted_by(|a, b| a < b) && ignored.iter().all(is_mutual),
        "it ignores a body that does not ignore it"
    );
    Ok(())
}

fn of_parts(store: &Store, body: u32, model: Model) -> Verdict {
    let mut last = None;
    for slot in store.colliders(store.root_of(body)) {
        let detail = store.catalog.detail(slot);
        let before = last.replace(detail.part);
        ensure!(before <= last && detail.part < u32::MAX, "slot {slot} is of a part out of order");
        let needed = Flags::PARTS.when(detail.part != 0) | Flags::CONVEYS.when(detail.surface_speed != 0.0);
        ensure!(store.catalog.seen & needed == needed, "slot {slot} needs a pass that steps would skip");
        ensure!(bounded([detail.surface_speed], MAX_SPEED), "slot {slot} has a surface speed out of range");
        if let Some(PartNotes { density, source, .. }) = detail.notes.as_deref().filter(|_| before != last) {
            let has_weight = density.is_none_or(|density| (0.0..f64::INFINITY).contains(&density));
            let has_shape = source.as_ref().is_none_or(|source| {
                source.shape.validate(model).is_ok() && is_pose_in_body(source.position, source.angle)
            });
            ensure!(has_weight && has_shape, "slot {slot} is of a part that is out of range");
        }
    }
    Ok(())
}
