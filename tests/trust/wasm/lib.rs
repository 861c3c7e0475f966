//! The chaotic runs as a WebAssembly module, for `check.mjs`.

#[path = "../kit/mod.rs"]
mod kit;

use std::cell::Cell;

use jostle::World;
use kit::chaos;

thread_local!(static LAST: Cell<[u64; 2]> = const { Cell::new([0; 2]) });

/// Plays a run, and takes it through a file so that the reader runs with a 32-bit `usize` too.
// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn play(run: usize) {
    LAST.set(chaos::fingerprint(&World::from_bytes(&chaos::play(run, |_| ()).to_bytes()).unwrap()));
}

// SAFETY: nothing else in the module has this name.
#[unsafe(no_mangle)]
extern "C" fn fingerprint(part: usize) -> u64 {
    LAST.get()[part]
}
