//! Typed values from tokens. An error gains its path as it returns through the objects and lists around it.

use std::io::Read;
use std::ops::RangeInclusive;

use super::lexer::{Lexer, excerpt, is_word_byte};
use super::trail::{Step, Trail};
use crate::Error;
use crate::limits::MAX_TOKEN_BYTES;
use crate::scene::MAX_EXACT_INTEGER;

type Names = &'static [&'static str];

pub(in crate::scene) struct Parser<'a> {
    pub(super) lexer: Lexer<'a>,
    trail: Trail,
    pub warnings: Vec<Error>,
}

/// Which of its known keys an object had.
#[derive(Clone, Copy)]
pub(in crate::scene) struct Seen {
    known: Names,
    bits: u32,
}

impl Seen {
    pub fn keys(mut self) -> impl Iterator<Item = &'static str> {
        std::iter::from_fn(move || {
            let key = self.known.get(self.bits.trailing_zeros() as usize)?;
            self.bits &= self.bits - 1;
            Some(*key)
        })
    }
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a mut dyn Read) -> Self {
        Self { lexer: Lexer::new(source), trail: Trail::default(), warnings: Vec::new() }
    }

    /// Reads one value with `read` and returns it with its first line. An error without a line gets that of its place.
    /// Such values do not nest.
    pub fn located<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<(T, usize), Error> {
        self.lexer.peek()?;
        let line = self.lexer.line;
        self.trail.restart();
        read(self).map(|value| (value, line)).map_err(|error| {
            let exact = if error.line().is_none() { self.trail.line_of(error.place()) } else { None };
            error.at_line(exact.or(Some(line)))
        })
    }

    /// Notes a doubt about the value ahead. Only the first for each key is kept, since a million bodies may share it.
    pub(super) fn warn(&mut self, cause: impl FnOnce() -> String) {
        if !self.warnings.iter().any(|warning| warning.place().rsplit('.').next() == self.trail.key()) {
            self.warnings.push(self.lexer.error(cause()).within(self.trail.path()));
        }
    }

    pub fn line(&self) -> usize {
        self.lexer.line
    }

    pub fn at_end(&mut self) -> Result<bool, Error> {
        Ok(self.lexer.peek()?.is_none())
    }

    pub fn end(&mut self) -> Result<(), Error> {
        if self.at_end()? { Ok(()) } else { Err(self.lexer.unexpected("nothing after the scene's closing `}`")) }
    }

    #[inline]
    fn take(&mut self, symbol: u8) -> Result<bool, Error> {
        let found = self.lexer.peek()? == Some(symbol);
        self.lexer.advance(found.into());
        Ok(found)
    }

    #[inline]
    fn expect(&mut self, symbol: u8, expected: &str) -> Result<(), Error> {
        if self.take(symbol)? { Ok(()) } else { Err(self.lexer.unexpected(expected)) }
    }

    /// Calls `value` at the value of each key, with the key as `known` spells it. There are at most 32 known keys.
    pub fn object(
        &mut self,
        known: Names,
        mut value: impl FnMut(&mut Self, &'static str) -> Result<(), Error>,
    ) -> Result<Seen, Error> {
        self.expect(b'{', "an object")?;
        let mut seen = Seen { known, bits: 0 };
        while !self.take(b'}')? {
            let index = self.key(known)?;
            let key = known[index];
            if seen.bits & 1 << index != 0 {
                return Err(self.lexer.error("the key is given twice").within(key));
            }
            seen.bits |= 1 << index;
            self.trail.enter(Step::Key(key), self.lexer.line);
            let result = self.expect(b':', "`:`").and_then(|()| value(self, key));
            self.trail.leave();
            result.map_err(|error| error.within(key))?;
            if !self.take(b',')? {
                self.expect(b'}', "`,` or `}`")?;
                break;
            }
        }
        Ok(seen)
    }

    #[inline]
    fn key(&mut self, known: Names) -> Result<usize, Error> {
        self.lexer.take_one_of(known).map_or_else(|| self.unusual_key(known), Ok)
    }

    #[cold]
    fn unusual_key(&mut self, known: Names) -> Result<usize, Error> {
        if self.lexer.peek()? != Some(b'"') {
            return Err(self.lexer.unexpected("a key in double quotes"));
        }
        let line = Some(self.lexer.line);
        let key = self.lexer.string()?;
        let unknown = || Error::invalid(excerpt(&key), format!("unknown key; {}", advice(known, &key))).at_line(line);
        find(known, &key).ok_or_else(unknown)
    }

    /// Calls `item` at each item of a list.
    pub fn list(&mut self, mut item: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.expect(b'[', "a list")?;
        let mut index = 0;
        while !self.take(b']')? {
            self.trail.enter(Step::Index(index), self.lexer.line);
            let result = item(self);
            self.trail.leave();
            result.map_err(|error| error.within(format_args!("[{index}]")))?;
            if !self.take(b',')? {
                return self.expect(b']', "`,` or `]`");
            }
            index += 1;
        }
        Ok(())
    }

    pub fn pair(&mut self) -> Result<[f64; 2], Error> {
        self.expect(b'[', "a list of two numbers")?;
        let first = self.number()?;
        self.expect(b',', "`,` and a second number")?;
        let second = self.number()?;
        self.take(b',')?;
        self.expect(b']', "`]` after two numbers")?;
        Ok([first, second])
    }

    pub fn number(&mut self) -> Result<f64, Error> {
        self.lexer.peek()?;
        let text = self.lexer.window();
        match fast_float2::parse_partial::<f64, _>(text) {
            Ok((value, length)) if text.get(length).map_or(length < MAX_TOKEN_BYTES, |&next| !is_word_byte(next)) => {
                if !value.is_finite() {
                    return Err(self.lexer.unexpected("a finite number"));
                }
                // `010` is ten to some and eight to others, and `[1,050]` is more likely one number than two.
                if let [b'0', b'0'..=b'9', ..] | [b'-' | b'+', b'0', b'0'..=b'9', ..] = text {
                    return Err(self.lexer.unexpected("a number without leading zeros"));
                }
                self.lexer.advance(length);
                Ok(value)
            }
            _ => Err(self.lexer.unexpected("a number")),
        }
    }

    /// A count or an index.
    pub fn whole<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        let max = u64::MAX >> (64 - 8 * size_of::<T>());
        let whole = self.integer(0..=max.into())?;
        Ok(T::try_from(whole as u64).ok().expect("an unsigned type holds all that its size allows"))
    }

    pub fn signed(&mut self) -> Result<i32, Error> {
        self.integer(i32::MIN.into()..=i32::MAX.into()).map(|whole| whole as i32)
    }

    /// `4.0` and `1e3` are whole too, as long as an `f64` holds them exactly.
    pub(super) fn integer(&mut self, range: RangeInclusive<i128>) -> Result<i128, Error> {
        const EXACT: f64 = MAX_EXACT_INTEGER as f64;
        self.lexer.peek()?;
        let digits = self.lexer.word_as::<i128>();
        let value = self.number()?;
        if digits.is_none() && value.abs() >= EXACT && range.contains(&(value as i128)) {
            return Err(self
                .lexer
                .error("a whole number this large must be written in plain digits, or bits are lost"));
        }
        let whole = digits.or((value.fract() == 0.0).then_some(value as i128));
        whole.filter(|whole| range.contains(whole)).ok_or_else(|| {
            let (min, max, value) = (range.start(), range.end(), crate::def::check::show(value));
            self.lexer.error(format!("must be a whole number from {min} to {max}, not {value}"))
        })
    }

    fn take_word(&mut self, word: &str) -> Result<bool, Error> {
        self.lexer.peek()?;
        let found = self.lexer.word().eq_ignore_ascii_case(word.as_bytes());
        self.lexer.advance(if found { word.len() } else { 0 });
        Ok(found)
    }

    pub fn boolean(&mut self) -> Result<bool, Error> {
        let value = self.take_word("true")?;
        if value || self.take_word("false")? { Ok(value) } else { Err(self.lexer.unexpected("true or false")) }
    }

    /// `None` for `null`.
    pub fn optional<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<Option<T>, Error> {
        if self.take_word("null")? { Ok(None) } else { read(self).map(Some) }
    }

    /// The index in `known` of the string that comes next.
    pub fn name(&mut self, known: Names) -> Result<usize, Error> {
        if self.lexer.peek()? != Some(b'"') {
            return Err(self.lexer.unexpected(&format!("one of \"{}\"", known.join("\", \""))));
        }
        if let Some(index) = self.lexer.take_one_of(known) {
            return Ok(index);
        }
        let line = Some(self.lexer.line);
        let name = self.lexer.string()?;
        let unknown = || format!("unknown name \"{}\"; {}", excerpt(&name), advice(known, &name));
        find(known, &name).ok_or_else(|| Error::invalid("", unknown()).at_line(line))
    }

    pub fn skip_string(&mut self) -> Result<(), Error> {
        if self.lexer.peek()? != Some(b'"') {
            return Err(self.lexer.unexpected("a string"));
        }
        self.lexer.string().map(drop)
    }
}

fn find(known: Names, text: &[u8]) -> Option<usize> {
    known.iter().position(|name| name.as_bytes().eq_ignore_ascii_case(text.trim_ascii()))
}

/// Suggests the nearest of the known names if one is near, and lists them all if not.
#[cold]
fn advice(known: Names, text: &[u8]) -> String {
    let text = excerpt(text).to_lowercase();
    let likeness = |name: &str| {
        let spelling = strsim::normalized_damerau_levenshtein(name, &text);
        let contained = name.len().min(text.len()) >= 3 && (name.contains(&text) || text.contains(name));
        if contained { (1.0 + spelling) / 2.0 } else { spelling }
    };
    match known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(nearest) if likeness(nearest) >= 0.5 => format!("did you mean `{nearest}`?"),
        _ => format!("expected one of `{}`", known.join("`, `")),
    }
}
