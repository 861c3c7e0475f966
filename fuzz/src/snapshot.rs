//! Any bytes as a snapshot file: as they are, and with the length and the checksum put right.
#![no_main]

use jostle::{ErrorKind, World};
use jostle_fuzz::kit::{MODELS, files};

fn seeds() -> impl Iterator<Item = Vec<u8>> {
    let whole = MODELS.into_iter().flat_map(|model| (0..8).map(move |seed| files::sample(model, seed).to_bytes()));
    let old = include_bytes!("../../tests/trust/version_1.jostle").to_vec();
    whole.flat_map(|bytes| [files::without_caches(&bytes), bytes]).chain([old, files::at_rest().to_bytes()])
}

libfuzzer_sys::fuzz_target!(init: jostle_fuzz::sow(seeds()), |bytes: &[u8]| {
    drop(World::from_bytes(bytes));
    // The checksum as it came chooses the edits, so that the fuzzer can vary those alone.
    let seed = bytes.last_chunk().map_or(0, |&checksum| u32::from_le_bytes(checksum));
    match World::from_bytes(&files::resealed(bytes)) {
        // A number that came in at the very end of its range may step past it. Nothing else may go wrong.
        Ok(world) => {
            if let Err(error) = jostle_fuzz::exercise(world, seed.into()) {
                assert!(error.reason().ends_with("out of range"), "{error}");
            }
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Damaged),
    }
});
