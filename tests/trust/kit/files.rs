//! Small snapshot files, and damage that their checksum does not show.

use std::ops::Range;

use jostle::{Body, Model, Settings, Shape, World};

use super::dice::Dice;
use super::edits::edit;
use super::stage::Stage;

/// Where a file states its length.
const LENGTH: Range<usize> = 12..20;

/// A few bodies with a history, one step before a search for sleepers. Some edits have not been stepped.
pub fn sample(model: Model, seed: u64) -> World {
    let (stage, mut dice) = (Stage { model, wrapped: seed % 2 == 1, bodies: 6 }, Dice(seed));
    let mut world = stage.build(&mut dice);
    for step in 0..95 {
        if step < 8 {
            edit(stage, &mut world, &mut dice);
        }
        world.step().unwrap();
    }
    for _ in 0..seed % 4 {
        edit(stage, &mut world, &mut dice);
    }
    world
}

/// Awake bodies at rest, whose contacts the next step recycles.
pub fn at_rest() -> World {
    let mut world = World::new(Settings::default().sleep(false)).unwrap();
    world.add(Body::fixed(Shape::rect(20.0, 2.0)).at([0.0, -1.0])).unwrap();
    for (shape, y) in [(Shape::rect(2.0, 1.0), 0.5), (Shape::rect(1.0, 1.0), 1.5), (Shape::circle(0.5), 2.5)] {
        world.add(Body::dynamic(shape).at([0.0, y])).unwrap();
    }
    for _ in 0..60 {
        world.step().unwrap();
    }
    world
}

/// The same bytes with a right length and checksum.
pub fn resealed(bytes: &[u8]) -> Vec<u8> {
    let mut sealed = bytes[..bytes.len().saturating_sub(4)].to_vec();
    if let Some(length) = sealed.get_mut(LENGTH) {
        length.copy_from_slice(&(bytes.len() as u64).to_le_bytes());
    }
    sealed.extend(crc32fast::hash(&sealed).to_le_bytes());
    sealed
}

/// The same file as another version of jostle would see it: with caches that it does not know.
pub fn without_caches(bytes: &[u8]) -> Vec<u8> {
    let (mut bytes, state) = (bytes.to_vec(), state_of(bytes));
    bytes[state.end..state.end + 4].fill(0xff);
    resealed(&bytes)
}

/// Where a file has its first part.
pub fn state_of(bytes: &[u8]) -> Range<usize> {
    let start = LENGTH.end + 8;
    start..start + u64::from_le_bytes(bytes[LENGTH.end..start].try_into().unwrap()) as usize
}

/// All that a world tells of its settings, bodies, joints and sleeping contacts, line by line.
pub fn inventory(world: &World) -> Vec<String> {
    let mut lines = vec![format!("{:?} {} {:x}", world.settings(), world.step_count(), world.hash())];
    for body in world.bodies().map(|id| world.body(id).unwrap()) {
        let state = (body.id(), body.kind(), body.position(), body.is_asleep(), body.is_set_aside());
        lines.push(format!("{state:?} {} {} {}", body.mass(), body.inertia(), body.user_data()));
        lines.push(format!("{:?} {:?}", body.definition(), body.ignored().collect::<Vec<_>>()));
        for piece in body.pieces() {
            let shape = (piece.vertices().collect::<Vec<_>>(), piece.radius());
            lines.push(format!("{shape:?} {:?} {:?} {}", piece.material(), piece.filter(), piece.is_sensor()));
        }
    }
    for (id, joint) in world.joints().map(|id| (id, world.joint(id).unwrap())) {
        lines.push(format!("{:?}", (id, joint.bodies(), joint.anchors(), joint.angle(), joint.force())));
    }
    let is_asleep = |id| world.body(id).unwrap().is_asleep();
    let resting = world.contacts().filter(|contact| is_asleep(contact.a) || is_asleep(contact.b));
    let mut resting: Vec<_> = resting.map(|contact| format!("{contact:?}")).collect();
    resting.sort();
    [lines, resting].concat()
}
