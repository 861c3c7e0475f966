//! A file of each format version. They must open for ever, so they are never written again.
//!
//! Each has a ground, a sleeping box, a motor that turns a paddle, a removed body, and edits that were not yet stepped.
//! These tests check what it holds, not where the physics takes it.

use jostle::{BodyId, BodyKind, Drive, Filter, Model, Settings, World};

use crate::kit::files::{state_of, without_caches};
use crate::rebuilt::{unrest, wake_all};

const VERSION_1: &[u8] = include_bytes!("version_1.jostle");
const VERSION_2: &[u8] = include_bytes!("version_2.jostle");
/// Unlike the others, an experiment: see its test.
const VERSION_3: &[u8] = include_bytes!("version_3.jostle");

fn open_all() -> [(World, [BodyId; 4]); 3] {
    [VERSION_1, VERSION_2, &without_caches(VERSION_2)].map(|bytes| {
        let world = World::from_bytes(bytes).unwrap();
        let ids = world.bodies().collect::<Vec<_>>().try_into().unwrap();
        (world, ids)
    })
}

#[test]
fn holds_its_bodies() {
    for (world, [ground, sleeper, paddle, newcomer]) in open_all() {
        assert_eq!(*world.settings(), Settings::default().model(Model::Rigid).events(true).wrap_x([-20.0, 20.0]));
        assert_eq!((world.step_count(), world.hash()), (100, 0x28ca_a3bb_5e0b_87ad));
        assert_eq!(
            [ground, sleeper, paddle, newcomer].map(BodyId::to_bits),
            [1 << 32, 1 << 32 | 1, 1 << 32 | 2, 3 << 32 | 3]
        );

        let [ground, sleeper, paddle, newcomer] = [ground, sleeper, paddle, newcomer].map(|id| world.body(id).unwrap());
        assert_eq!((ground.kind(), ground.position()), (BodyKind::Static, [0.0, -1.0]));
        assert_eq!((sleeper.is_asleep(), sleeper.mass(), sleeper.user_data()), (true, 2.0, 0x0123_4567_89ab_cdef));
        let colliders: Vec<_> = paddle
            .pieces()
            .map(|collider| (collider.vertices().len(), collider.radius(), collider.is_sensor()))
            .collect();
        assert_eq!(colliders, [(3, 0.0, false), (2, 0.25, true)]);
        assert_eq!((newcomer.position(), newcomer.velocity(), newcomer.spin()), ([-8.0, 9.0], [1.5, 2.5], -3.0));
        let collider = newcomer.pieces().next().unwrap();
        assert_eq!((collider.filter(), collider.material().restitution), (Filter::new(4, 6), 0.75));
    }
}

#[test]
fn holds_its_joint_and_its_contacts() {
    for (world, [ground, sleeper, paddle, _]) in open_all() {
        let joint = world.joint(world.joints().next().unwrap()).unwrap();
        assert_eq!((joint.bodies(), joint.anchors()[0]), ([ground, paddle], [5.0, 5.0]));
        assert!((joint.angle() - 100.0 / 60.0).abs() < 0.05 && joint.force()[1] > 1.0);
        assert!(world.contacts().map(|contact| [contact.a, contact.b]).eq([[ground, sleeper]; 2]));
        assert!((world.contacts().map(|contact| contact.force[1]).sum::<f64>() - 20.0).abs() < 0.1);
    }
}

#[test]
fn holds_a_pending_force_and_what_touches() {
    for (mut world, [ground, sleeper, _, newcomer]) in open_all() {
        let removed = BodyId::from_bits(1 << 32 | 3);
        world.remove(sleeper).unwrap();
        world.step().unwrap();
        assert!((world.body(newcomer).unwrap().velocity()[0] - 2.5).abs() < 1e-4);
        assert_eq!(world.events().ended, [[ground, sleeper], [ground, removed]]);
    }
}

#[test]
fn holds_its_experiment() {
    for bytes in [VERSION_3, &without_caches(VERSION_3)] {
        let mut world = World::from_bytes(bytes).unwrap();
        let grains = Settings::default().model(Model::Grains).substeps(8).youngs_modulus(2e4).poisson_ratio(0.25);
        assert_eq!(*world.settings(), grains.cohesion(0.5).wrap_x([0.0, 12.0]).wrap_y([0.0, 20.0]).shear_rate(0.1));
        assert!((world.time() - 2.0).abs() < 1e-9);
        let ([source], [sink]) = (world.sources(), world.sinks()) else { panic!("there is one of each") };
        assert_eq!((source.rate, source.poured, source.fill.seed, source.fill.scale), (3.3, 6, 7, [0.8, 1.0]));
        assert_eq!((sink.region, sink.removed), ([[0.0, 0.0], [12.0, 1.0]], 1));
        let drives = Vec::from_iter(world.drives().map(|(_, drive)| drive.clone()));
        assert!(matches!(drives[..2], [Drive::Oscillation { frequency: 1.5, .. }, Drive::Path { repeat: true, .. }]));
        assert_eq!(drives[2..], [Drive::press([0.0, -1.0], 5.0), Drive::force([1.0, 2.0], 0.1)]);
        (0..10).for_each(|_| _ = world.step().unwrap());
        assert_eq!(world.sources()[0].poured, 7);
    }
}

/// A change to the state needs a new version of the format, and one to the caches a new version of those.
#[test]
fn the_present_version_is_written_back_as_it_was() {
    let written = World::from_bytes(VERSION_3).unwrap().to_bytes();
    let caches_version = |bytes: &[u8]| bytes[state_of(bytes).end..][..4].to_vec();
    assert!(written[state_of(&written)] == VERSION_3[state_of(VERSION_3)]);
    assert!(written == VERSION_3 || caches_version(&written) != caches_version(VERSION_3));
}

/// A pyramid of 15 boxes and a tower of 8, all a metre wide, after ten seconds.
#[test]
fn a_pile_that_version_1_saved_at_rest_stays_at_rest() {
    let files: [(&[u8], _); 2] =
        [(include_bytes!("version_1_awake.jostle"), 23), (include_bytes!("version_1_asleep.jostle"), 0)];
    for (bytes, awake) in files {
        let mut world = World::from_bytes(bytes).unwrap();
        assert_eq!(world.step().unwrap().awake, awake);
        wake_all(&mut world);
        let [speed, moved] = unrest(&mut world);
        assert!(speed < 0.02 && moved < 0.01, "{awake} awake: {speed} m/s, {moved} m");
    }
}
