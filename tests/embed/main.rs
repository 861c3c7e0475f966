//! What a program that embeds jostle uses: bulk calls and many worlds.

mod bulk;
mod definitions;
mod parts;
mod worlds;

use jostle::{Error, ErrorKind};

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, kind: ErrorKind, place: &str) {
    let error = result.err().expect("the call should be refused");
    assert_eq!((error.kind(), error.place()), (kind, place), "{error}");
}
