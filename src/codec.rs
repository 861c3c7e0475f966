//! Values as bytes: little-endian, unpadded and of fixed width.

use glam::{DVec2, Vec2};

use crate::{Error, ErrorKind};

/// The bytes that are still to be read.
pub(crate) type Input<'a> = &'a [u8];

/// A value with one form in a file. `usize` has none, as its width depends on the CPU.
pub(crate) trait Field: Sized {
    fn put(&self, out: &mut Vec<u8>);
    fn take(input: &mut Input) -> Result<Self, Error>;
}

pub(crate) fn damaged(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Damaged, "", cause)
}

/// Reads a field, and names it in any error.
pub(crate) fn take<T: Field>(input: &mut Input, name: &str) -> Result<T, Error> {
    T::take(input).map_err(|error| error.within(name))
}

/// Makes a struct a [`Field`] from one list of its fields, so that writing and reading cannot disagree. The types are
/// spelt out so that a change to the struct is a compile error, not a silent change to the format. Fields that are not
/// listed come from the expression after `else`.
macro_rules! record {
    ($record:ty { $($name:tt: $field:ty),* $(,)? } $(else $rest:expr)?) => {
        impl $crate::codec::Field for $record {
            fn put(&self, out: &mut Vec<u8>) {
                $(<$field as $crate::codec::Field>::put(&self.$name, out);)*
            }

            #[allow(clippy::init_numbered_fields)]
            fn take(input: &mut $crate::codec::Input) -> Result<Self, $crate::Error> {
                Ok(Self {
                    $($name: $crate::codec::take::<$field>(input, stringify!($name))?,)*
                    $(..$rest)?
                })
            }
        }
    };
}
pub(crate) use record;

macro_rules! number {
    ($($number:ty),*) => {$(
        impl Field for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend_from_slice(&self.to_le_bytes());
            }

            fn take(input: &mut Input) -> Result<Self, Error> {
                let (bytes, rest) = input.split_first_chunk().ok_or_else(|| damaged("the data ends here"))?;
                *input = rest;
                Ok(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}
number!(u8, u32, i32, u64, f64);

/// An overflow can leave a NaN in a pair that is about to be dropped, and CPUs disagree on the bits of a NaN.
impl Field for f32 {
    fn put(&self, out: &mut Vec<u8>) {
        if self.is_nan() { 0x7fc0_0000 } else { self.to_bits() }.put(out);
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        u32::take(input).map(Self::from_bits)
    }
}

record!(Vec2 { x: f32, y: f32 });
record!(DVec2 { x: f64, y: f64 });

impl Field for bool {
    fn put(&self, out: &mut Vec<u8>) {
        out.push(u8::from(*self));
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        match u8::take(input)? {
            byte @ (0 | 1) => Ok(byte == 1),
            byte => Err(damaged(format!("must be 0 or 1, not {byte}"))),
        }
    }
}

impl<T: Field> Field for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        bool::take(input)?.then(|| T::take(input)).transpose()
    }
}

impl<A: Field, B: Field> Field for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        Ok((A::take(input)?, B::take(input)?))
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn put(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        let mut values = [T::default(); N];
        for value in &mut values {
            *value = T::take(input)?;
        }
        Ok(values)
    }
}

impl<T: Field> Field for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        put_list(out, self.iter(), |value, out| value.put(out));
    }

    fn take(input: &mut Input) -> Result<Self, Error> {
        take_list(input, "", |_, input| T::take(input))
    }
}

/// Writes a count, then each item.
pub(crate) fn put_list<T>(
    out: &mut Vec<u8>,
    items: impl ExactSizeIterator<Item = T>,
    mut put: impl FnMut(T, &mut Vec<u8>),
) {
    (items.len() as u64).put(out);
    items.for_each(|item| put(item, out));
}

/// The reverse of [`put_list`]. Memory is taken as items arrive, never on the word of the count.
pub(crate) fn take_list<T>(
    input: &mut Input,
    name: &str,
    mut take_item: impl FnMut(usize, &mut Input) -> Result<T, Error>,
) -> Result<Vec<T>, Error> {
    let count: u64 = take(input, name)?;
    if count > input.len().min(u32::MAX as usize) as u64 {
        return Err(damaged(format!("{count} items cannot fit in the {} bytes left", input.len())).within(name));
    }
    (0..count as usize)
        .map(|index| take_item(index, input).map_err(|error| error.within(format_args!("{name}[{index}]"))))
        .collect()
}
