//! The choice of instruction set, made at run time.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// An instruction set that the kernels can run on. Results are the same, bit for bit, on all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VectorWidth {
    /// One lane, on any CPU.
    Scalar,
    /// Four lanes on x86-64.
    Sse2,
    /// Eight lanes on x86-64.
    Avx2,
    /// Sixteen lanes on x86-64, from Ice Lake and Zen 4 on.
    Avx512,
    /// Four lanes on 64-bit Arm.
    Neon,
}

const NAMES: [(VectorWidth, &str); 5] = [
    (VectorWidth::Scalar, "scalar"),
    (VectorWidth::Sse2, "sse2"),
    (VectorWidth::Avx2, "avx2"),
    (VectorWidth::Avx512, "avx512"),
    (VectorWidth::Neon, "neon"),
];

impl VectorWidth {
    /// The widths that this CPU has, narrowest first. A build without optimisation has only the scalar one.
    pub fn available() -> impl Iterator<Item = Self> {
        NAMES.into_iter().map(|(width, _)| width).filter(|&width| Isa::new(width).is_some())
    }

    /// How many numbers one instruction works on.
    pub fn lanes(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Sse2 | Self::Neon => 4,
            Self::Avx2 => 8,
            Self::Avx512 => 16,
        }
    }
}

impl fmt::Display for VectorWidth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

impl FromStr for VectorWidth {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let named = NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        named.map(|&(width, _)| width).ok_or_else(|| {
            Error::invalid("width", format!("{text:?} is not one of {}", NAMES.map(|(_, name)| name).join(", ")))
        })
    }
}

/// A [`VectorWidth`] with the proof that this CPU has it.
///
/// The unit tests compile the kernels a second time, so they leave two widths out unless `JOSTLE_WIDTH` asks for one.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Isa {
    Scalar,
    #[cfg(all(kernels = "sse2", not(all(test, every_width))))]
    Sse2(fearless_simd::Sse2),
    #[cfg(kernels = "avx2")]
    Avx2(fearless_simd::Avx2),
    #[cfg(all(kernels = "avx512", not(all(test, every_width))))]
    Avx512(fearless_simd::Avx512),
    #[cfg(kernels = "neon")]
    Neon(fearless_simd::Neon),
}

impl Isa {
    pub fn new(width: VectorWidth) -> Option<Self> {
        match width {
            VectorWidth::Scalar => Some(Self::Scalar),
            #[cfg(all(kernels = "sse2", not(all(test, every_width))))]
            VectorWidth::Sse2 => fearless_simd::Level::new().as_sse2().map(Self::Sse2),
            #[cfg(kernels = "avx2")]
            VectorWidth::Avx2 => fearless_simd::Level::new().as_avx2().map(Self::Avx2),
            #[cfg(all(kernels = "avx512", not(all(test, every_width))))]
            VectorWidth::Avx512 => fearless_simd::Level::new().as_avx512().map(Self::Avx512),
            #[cfg(kernels = "neon")]
            VectorWidth::Neon => fearless_simd::Level::new().as_neon().map(Self::Neon),
            _ => None,
        }
    }

    pub fn widest() -> Self {
        VectorWidth::available().last().and_then(Self::new).unwrap_or(Self::Scalar)
    }

    pub fn width(self) -> VectorWidth {
        match self {
            Self::Scalar => VectorWidth::Scalar,
            #[cfg(all(kernels = "sse2", not(all(test, every_width))))]
            Self::Sse2(_) => VectorWidth::Sse2,
            #[cfg(kernels = "avx2")]
            Self::Avx2(_) => VectorWidth::Avx2,
            #[cfg(all(kernels = "avx512", not(all(test, every_width))))]
            Self::Avx512(_) => VectorWidth::Avx512,
            #[cfg(kernels = "neon")]
            Self::Neon(_) => VectorWidth::Neon,
        }
    }
}

/// Compiles `$body` once for each instruction set, and runs the copy for `$isa` with `$lanes` bound to its width.
macro_rules! with_simd {
    ($isa:expr, |$lanes:ident| $body:expr) => {
        match $isa {
            $crate::simd::Isa::Scalar => {
                let $lanes = $crate::simd::Scalar;
                $body
            }
            #[cfg(all(kernels = "sse2", not(all(test, every_width))))]
            $crate::simd::Isa::Sse2(simd) => $crate::simd::with_simd!(@wide simd, $lanes, $body),
            #[cfg(kernels = "avx2")]
            $crate::simd::Isa::Avx2(simd) => $crate::simd::with_simd!(@wide simd, $lanes, $body),
            #[cfg(all(kernels = "avx512", not(all(test, every_width))))]
            $crate::simd::Isa::Avx512(simd) => $crate::simd::with_simd!(@wide simd, $lanes, $body),
            #[cfg(kernels = "neon")]
            $crate::simd::Isa::Neon(simd) => $crate::simd::with_simd!(@wide simd, $lanes, $body),
        }
    };
    (@wide $simd:ident, $lanes:ident, $body:expr) => {
        fearless_simd::Simd::vectorize(
            $simd,
            #[inline(always)]
            || {
                let $lanes = $crate::simd::Wide($simd);
                $body
            },
        )
    };
}
pub(crate) use with_simd;

/// Keeps a long loop out of the kernel that calls it, which is then far quicker to compile. `$like` is any vector.
macro_rules! outline {
    ($like:expr, $body:expr) => {
        $crate::simd::Float::outlined(
            $like,
            #[inline(always)]
            || $body,
        )
    };
}
pub(crate) use outline;
