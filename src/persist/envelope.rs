//! What surrounds the contents, in every version of the format.
//!
//! ```text
//! | magic: 8 | version: u32 | length of the whole file: u64 | contents | CRC-32 of all before it: u32 |
//! ```

use crate::Error;
use crate::codec::{Field, damaged};

/// As in PNG, the first and the last byte show a transfer that took the file for text.
const MAGIC: [u8; 8] = *b"\x89jostle\n";
const VERSION: u32 = 3;
pub(super) const HEADER: usize = 20;
const CHECKSUM: usize = 4;

pub(super) fn seal(put_contents: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = MAGIC.to_vec();
    VERSION.put(&mut out);
    out.resize(HEADER, 0);
    put_contents(&mut out);
    let length = (out.len() + CHECKSUM) as u64;
    out[HEADER - size_of::<u64>()..HEADER].copy_from_slice(&length.to_le_bytes());
    crc32fast::hash(&out).put(&mut out);
    out
}

/// The version and the length of the file that begins with `bytes`, by its own account.
pub(super) fn header(bytes: &[u8]) -> Result<(u32, u64), Error> {
    if bytes.is_empty() {
        return Err(damaged("the file is empty"));
    }
    if bytes.iter().zip(MAGIC).any(|(&byte, magic)| byte != magic) {
        return Err(damaged("this is not a jostle snapshot"));
    }
    if bytes.len() < HEADER {
        return Err(damaged(format!("the snapshot is cut short: it has only {} bytes", bytes.len())));
    }
    let header = &mut &bytes[MAGIC.len()..];
    match u32::take(header)? {
        version @ 1..=VERSION => Ok((version, u64::take(header)?)),
        0 => Err(damaged("the snapshot is damaged: there is no format version 0")),
        newer => Err(damaged(format!(
            "the snapshot has format version {newer}, and this jostle reads up to {VERSION}; use a newer jostle"
        ))),
    }
}

/// The version and the contents, if the file is whole.
pub(super) fn open(bytes: &[u8]) -> Result<(u32, &[u8]), Error> {
    let ((version, stated), length) = (header(bytes)?, bytes.len() as u64);
    if length < stated {
        return Err(damaged(format!("the snapshot is cut short: it has {length} of its {stated} bytes")));
    }
    if length > stated || bytes.len() < HEADER + CHECKSUM {
        return Err(damaged(format!("the snapshot is damaged: it does not end after {stated} bytes, as it says")));
    }
    let (covered, mut checksum) = bytes.split_at(bytes.len() - CHECKSUM);
    if crc32fast::hash(covered) != u32::take(&mut checksum)? {
        return Err(damaged("the snapshot is damaged: its checksum does not match"));
    }
    Ok((version, &covered[HEADER..]))
}
