//! Snapshot files: whole, damaged, and on disk.

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use jostle::{ErrorKind, ForceLaw, Model, Threads, World};

use crate::kit::MODELS;
use crate::kit::dice::Dice;
use crate::kit::files::{at_rest, resealed, sample, state_of, without_caches};

fn refusal(bytes: &[u8]) -> String {
    let error = World::from_bytes(bytes).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged, "{error}");
    error.to_string()
}

fn empty_directory(name: &str) -> PathBuf {
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    drop(fs::remove_dir_all(&directory));
    fs::create_dir_all(&directory).unwrap();
    directory
}

#[test]
fn an_empty_world_comes_back() {
    let mut world = World::from_bytes(&World::default().to_bytes()).unwrap();
    assert_eq!(world.step().unwrap().bodies, 0);
}

#[test]
fn a_file_cut_anywhere_is_refused_as_cut() {
    let bytes = sample(Model::Rigid, 1).to_bytes();
    assert!(refusal(&[]).contains("empty"));
    (1..bytes.len()).for_each(|len| assert!(refusal(&bytes[..len]).contains("cut short"), "{len}"));
}

#[test]
fn any_flipped_bit_is_refused() {
    let mut bytes = sample(Model::Rigid, 1).to_bytes();
    for bit in 0..8 * bytes.len() {
        bytes[bit / 8] ^= 1 << (bit % 8);
        assert!(refusal(&bytes).contains("checksum") || bit / 8 < 20, "{bit}");
        bytes[bit / 8] ^= 1 << (bit % 8);
    }
}

#[test]
fn other_files_are_refused_with_the_cause() {
    let mut bytes = sample(Model::Rigid, 1).to_bytes();
    assert!(refusal(br#"{"bodies": []}"#).contains("not a jostle snapshot"));
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("does not end"));
    assert!(refusal(&resealed(&bytes[..bytes.len() - 9])).contains("recyclable"));
    bytes[8] = 4;
    assert!(refusal(&bytes).contains("format version 4"));
}

/// Spoils a word or a bit `within` the file, many times over, and returns the share that was refused.
fn spoil(name: &str, whole: &[u8], within: Range<usize>, dice: &mut Dice) -> f64 {
    let (mut refused, trials) = (0, 1000);
    let words = [0, 1, 15, 16, 33, u32::MAX, 1 << 31, f32::NAN.to_bits(), f32::MAX.to_bits(), 1e-30_f32.to_bits()];
    for _ in 0..trials {
        let (mut bytes, at) = (whole.to_vec(), within.start + dice.below(within.len() - 4));
        if dice.one_in(2) {
            bytes[at] ^= 1 << dice.below(8);
        } else {
            bytes[at..at + 4].copy_from_slice(&words[dice.below(words.len())].to_le_bytes());
        }
        let Ok(mut world) = World::from_bytes(&resealed(&bytes)) else {
            refused += 1;
            continue;
        };
        world.set_threads(Threads::One).unwrap();
        if (0..2).all(|_| world.step().is_ok()) {
            World::from_bytes(&world.to_bytes()).unwrap_or_else(|error| panic!("{name} {at}: {error}"));
        }
    }
    f64::from(refused) / f64::from(trials)
}

#[test]
fn wrong_contents_under_a_right_checksum_are_refused_or_run_soundly() {
    let mut dice = Dice(3);
    for (model, seed) in MODELS.into_iter().flat_map(|model| (0..4).map(move |seed| (model, seed))) {
        let whole = sample(model, seed).to_bytes();
        let refused = spoil(&format!("{model} {seed}"), &whole, 20..whole.len() - 4, &mut dice);
        assert!((0.33..0.92).contains(&refused), "{model} {seed}: {refused} were refused");
    }
    let whole = at_rest().to_bytes();
    let refused = spoil("at rest", &whole, whole.len() - 160..whole.len() - 4, &mut dice);
    assert!((0.1..0.9).contains(&refused), "{refused} of the recyclable contacts were refused");
}

#[test]
fn a_wrong_state_with_no_caches_is_refused_or_runs_soundly() {
    let (mut dice, old) = (Dice(4), include_bytes!("version_1.jostle"));
    let mut files = vec![("version 1".into(), old.to_vec(), 20..old.len() - 4)];
    for (model, seed) in MODELS.into_iter().flat_map(|model| (0..2).map(move |seed| (model, seed))) {
        let whole = sample(model, seed).to_bytes();
        files.push((format!("{model} {seed}"), without_caches(&whole), state_of(&whole)));
    }
    for (name, whole, within) in files {
        let refused = spoil(&name, &whole, within, &mut dice);
        assert!((0.2..0.9).contains(&refused), "{name}: {refused} were refused");
    }
}

#[test]
fn a_world_with_its_own_law_waits_for_it() {
    struct Hooke;
    impl ForceLaw for Hooke {
        fn force(&self, n: f64, contact_distance: f64) -> f64 {
            2000.0 * (1.0 - n) * contact_distance
        }
    }
    let mut world = sample(Model::Soft, 0);
    world.set_force_law(Hooke).unwrap();
    let any_asleep = |world: &World| world.bodies().any(|id| world.body(id).unwrap().is_asleep());
    assert!((0..600).any(|_| world.step().is_ok() && any_asleep(&world)));

    let once = World::from_bytes(&world.to_bytes()).unwrap();
    let mut loaded = World::from_bytes(&once.clone().to_bytes()).unwrap();
    assert_eq!(loaded.step().unwrap_err().place(), "force_law");
    loaded.set_force_law(Hooke).unwrap();
    for _ in 0..20 {
        assert!(loaded.to_bytes() == world.to_bytes());
        world.step().and(loaded.step()).unwrap();
    }
}

#[test]
fn saving_replaces_the_file_and_leaves_nothing_else() {
    let directory = empty_directory("replace");
    let (path, world) = (directory.join("run.jostle"), sample(Model::Arcade, 2));
    World::default().save(&path).unwrap();
    fs::hard_link(&path, directory.join("earlier")).unwrap();
    world.save(&path).unwrap();
    assert!(World::load(&path).unwrap().to_bytes() == world.to_bytes());
    assert_eq!(World::load(directory.join("earlier")).unwrap().body_count(), 0, "it was overwritten in place");
    assert_eq!(fs::read_dir(&directory).unwrap().count(), 2);
}

#[test]
fn errors_name_the_path() {
    let (directory, world) = (empty_directory("errors"), World::default());
    let (missing, cut) = (directory.join("missing/run.jostle"), directory.join("cut"));
    fs::write(&cut, &world.to_bytes()[..50]).unwrap();
    for (error, path, kind) in [
        (world.save(&missing).unwrap_err(), &missing, ErrorKind::Io),
        (world.save(&directory).unwrap_err(), &directory, ErrorKind::Io),
        (World::load(&missing).unwrap_err(), &missing, ErrorKind::Io),
        (World::load(&cut).unwrap_err(), &cut, ErrorKind::Damaged),
    ] {
        assert_eq!((error.kind(), Path::new(error.place())), (kind, path.as_path()));
    }
}

#[cfg(unix)]
#[test]
fn saving_keeps_a_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let directory = empty_directory("link");
    let (target, link) = (directory.join("target"), directory.join("link"));
    fs::write(&target, "").unwrap();
    fs::set_permissions(&target, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    World::default().save(&link).unwrap();
    assert!(link.is_symlink() && World::load(&target).is_ok());
    assert_eq!(fs::metadata(&target).unwrap().permissions().mode() & 0o777, 0o600);
}
