//! Recognises a text's encoding by its first bytes, and serves it as UTF-8.

use std::io::{self, BufReader, Bytes, Cursor, Read};

use crate::{Error, ErrorKind};

pub(super) fn unreadable(error: io::Error) -> Error {
    Error::new(ErrorKind::Io, "", format!("cannot be read: {error}"))
}

pub(in crate::scene) fn utf8<'a>(source: &'a mut dyn Read) -> Result<Box<dyn Read + 'a>, Error> {
    let mut head = Vec::new();
    source.take(4).read_to_end(&mut head).map_err(unreadable)?;
    let refuse = |what: &str| Err(Error::invalid("", format!("the scene is {what}")));
    // Without a byte-order mark, UTF-16 shows in the zero half of the first character, which is always ASCII.
    let (mark, unit): (_, Option<Unit>) = match head[..] {
        [0xEF, 0xBB, 0xBF, ..] => (3, None),
        [0xFF, 0xFE, 0, 0] | [0, 0, 0xFE, 0xFF] | [1..=255, 0, 0, 0] | [0, 0, 0, 1..=255] => {
            return refuse("in UTF-32, or is not text; save it as UTF-8");
        }
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4] | [0x28, 0xB5, 0x2F, 0xFD] => {
            return refuse("compressed; unpack it first");
        }
        [0xFF, 0xFE, ..] => (2, Some(u16::from_le_bytes)),
        [0xFE, 0xFF, ..] => (2, Some(u16::from_be_bytes)),
        [1..=255, 0, ..] => (0, Some(u16::from_le_bytes)),
        [0, 1..=255, ..] => (0, Some(u16::from_be_bytes)),
        _ => (0, None),
    };
    let text = Cursor::new(head.split_off(mark)).chain(source);
    Ok(match unit {
        Some(unit) => Box::new(Utf16 { bytes: BufReader::new(text).bytes(), unit }),
        None => Box::new(text),
    })
}

type Unit = fn([u8; 2]) -> u16;

/// Surrogates become U+FFFD: no key or name has a character that needs them, and comments are not kept.
struct Utf16<R> {
    bytes: Bytes<BufReader<R>>,
    unit: Unit,
}

impl<R: Read> Read for Utf16<R> {
    /// `out` must have room for a whole character, as the lexer's buffer always has.
    fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while out.len() - filled >= char::REPLACEMENT_CHARACTER.len_utf8() {
            let Some(first) = self.bytes.next().transpose()? else { break };
            let unit = self.bytes.next().transpose()?.map(|second| (self.unit)([first, second]));
            let character = unit.and_then(|unit| char::from_u32(unit.into())).unwrap_or(char::REPLACEMENT_CHARACTER);
            filled += character.encode_utf8(&mut out[filled..]).len();
        }
        Ok(filled)
    }
}
