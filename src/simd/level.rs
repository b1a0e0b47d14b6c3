//! Choosing an instruction set at run time.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use super::Simd;
#[cfg(not(target_arch = "x86_64"))]
use super::portable::Portable as Baseline;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512, sse2::Sse2 as Baseline};
use crate::{Error, Result};

/// An instruction set that this CPU has. All of them give the same bits.
///
/// It parses from, and displays as, `avx512`, `avx2`, `neon` or `scalar`; `auto` parses to the best.
#[derive(Clone, Copy)]
pub struct Level(pub(crate) Choice);

#[derive(Clone, Copy)]
pub(crate) enum Choice {
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(super::neon::Neon),
    Baseline(Baseline),
}

/// Work that is written once for every instruction set. See the [module](super) for an example.
pub trait Kernel {
    /// What the work returns.
    type Output;

    /// Does the work. Mark it `#[inline(always)]`.
    fn run<S: Simd>(self) -> Self::Output;
}

static DEFAULT: OnceLock<Level> = OnceLock::new();

impl Level {
    /// What every CPU of this kind can run: SSE2 on x86-64, and plain Rust elsewhere.
    pub const SCALAR: Self = Self(Choice::Baseline(Baseline));

    /// The fastest level of this CPU.
    pub fn best() -> Self {
        Self::available().next().unwrap_or(Self::SCALAR)
    }

    /// Makes this the level of all work in the process that is not given one, such as preparing
    /// textures and skies. Only the first call counts.
    #[cfg(feature = "cli")]
    pub(crate) fn make_default(self) {
        DEFAULT.get_or_init(|| self);
    }

    /// Every level of this CPU, fastest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let choices = [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Choice::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Choice::Avx2),
            #[cfg(target_arch = "aarch64")]
            super::neon::Neon::detect().map(Choice::Neon),
            Some(Choice::Baseline(Baseline)),
        ];
        choices.into_iter().flatten().map(Self)
    }

    /// Runs `kernel` with this level's instructions.
    pub fn run<K: Kernel>(self, kernel: K) -> K::Output {
        #[inline(always)]
        fn run<S: Simd, K: Kernel>(_: S, kernel: K) -> K::Output {
            kernel.run::<S>()
        }
        dispatch!(self, |simd| run(simd, kernel))
    }

    fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Choice::Neon(_) => "neon",
            Choice::Baseline(_) => "scalar",
        }
    }
}

/// Evaluates an expression with a level's instructions. The closure's argument is a value of the
/// level's [`Simd`] type, from which a generic function can infer it.
macro_rules! dispatch {
    ($level:expr, |$simd:ident| $work:expr) => {{
        use $crate::simd::Choice;
        match $level.0 {
            #[cfg(target_arch = "x86_64")]
            Choice::Avx512($simd) => $crate::simd::enter(
                $simd,
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "x86_64")]
            Choice::Avx2($simd) => $crate::simd::enter(
                $simd,
                #[inline(always)]
                || $work,
            ),
            #[cfg(target_arch = "aarch64")]
            Choice::Neon($simd) => $crate::simd::enter(
                $simd,
                #[inline(always)]
                || $work,
            ),
            Choice::Baseline($simd) => $crate::simd::enter(
                $simd,
                #[inline(always)]
                || $work,
            ),
        }
    }};
}
pub(crate) use dispatch;

/// Evaluates an expression in a function of its own that keeps the instructions of `S`. Large
/// routines use it so that they are compiled once, and not into every caller.
macro_rules! outlined {
    ($simd:ty, $work:expr) => {
        <$simd>::enter(
            #[inline(always)]
            || $work,
        )
    };
}
pub(crate) use outlined;

#[inline(always)]
pub(crate) fn enter<S: Simd, R>(_: S, work: impl FnOnce() -> R) -> R {
    S::enter(work)
}

impl Default for Level {
    fn default() -> Self {
        DEFAULT.get().copied().unwrap_or_else(Self::best)
    }
}

impl PartialEq for Level {
    fn eq(&self, other: &Self) -> bool {
        self.name() == other.name()
    }
}

impl Eq for Level {}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for Level {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::available().find(|level| name == "auto" || name == level.name()).ok_or_else(|| {
            let names: Vec<_> = Self::available().map(Self::name).collect();
            Error::misuse(format!("this CPU has no `{name}`; it has {}", names.join(", ")))
        })
    }
}
