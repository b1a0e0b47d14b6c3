//! Reads the values of a composed stage, whatever their precision, at the start of its time line.

use std::cell::RefCell;

use bytemuck::cast_slice;
use glam::{DAffine3, DMat4, DQuat, DVec3};
use openusd::gf::f16;
use openusd::pcp::PrimIndex;
use openusd::sdf::{Path, Value};
use openusd::usd::{self, Attribute, AttributeQuery, Prim, TimeCode};

use super::screen;
use crate::load::assembly::Span;
use crate::load::context::Context;
use crate::scene::unit_quaternion;
use crate::{Error, Result};

/// A value that cannot be read counts as absent, until [`check`](Self::check) reports it.
pub(super) struct Stage<'a> {
    pub composed: usd::Stage,
    pub span: Span,
    context: &'a Context<'a>,
    codes_per_second: f64,
    start: TimeCode,
    failure: RefCell<Option<Error>>,
}

/// Any number, vector, quaternion or matrix, or an array of them.
#[derive(Clone, Default)]
pub(super) struct Numbers {
    pub all: Vec<f64>,
    /// How many make one element.
    pub width: usize,
}

impl Numbers {
    pub fn of(value: &Value) -> Option<Self> {
        macro_rules! convert {
            ($($scalar:ty: $($one:ident $many:ident $width:literal)*;)*) => {{
                let (all, width): (Vec<f64>, _) = match value {
                    $($(
                        Value::$one(one) => (widen::<$scalar>(cast_slice(&[*one])), $width),
                        Value::$many(many) => (widen::<$scalar>(cast_slice(many)), $width),
                    )*)*
                    Value::Bool(flag) => (vec![f64::from(*flag)], 1),
                    // The text parser gives this type to a whole number in metadata or a sample.
                    Value::Int64(one) => (vec![*one as f64], 1),
                    Value::Int64Vec(many) => (many.iter().map(|&it| it as f64).collect(), 1),
                    _ => return None,
                };
                Some(Self { all, width })
            }};
        }
        fn widen<T: Copy + Into<f64>>(values: &[T]) -> Vec<f64> {
            values.iter().map(|&value| value.into()).collect()
        }
        convert! {
            i32: Int IntVec 1;
            u32: Uint UintVec 1;
            f16: Half HalfVec 1 Vec2h Vec2hVec 2 Vec3h Vec3hVec 3 Vec4h Vec4hVec 4 Quath QuathVec 4;
            f32: Float FloatVec 1 Vec2f Vec2fVec 2 Vec3f Vec3fVec 3 Vec4f Vec4fVec 4 Quatf QuatfVec 4;
            f64: Double DoubleVec 1 Vec2d Vec2dVec 2 Vec3d Vec3dVec 3 Vec4d Vec4dVec 4
                Quatd QuatdVec 4 Matrix4d Matrix4dVec 16;
        }
    }

    pub fn len(&self) -> usize {
        self.all.len() / self.width.max(1)
    }

    pub fn get(&self, index: usize) -> Option<&[f64]> {
        (index < self.len()).then(|| &self.all[index * self.width..][..self.width])
    }

    pub fn scalar(&self, index: usize) -> Option<f64> {
        Some(self.get(index)?[0])
    }

    /// An element as an index. A negative one is out of every range.
    pub fn index(&self, index: usize) -> Option<usize> {
        self.scalar(index).map(|number| if number < 0.0 { usize::MAX } else { number as usize })
    }

    pub fn indices(&self) -> impl Iterator<Item = usize> {
        (0..self.len()).filter_map(|index| self.index(index))
    }

    /// One number stands for all three, and a missing third is zero.
    pub fn vector(&self, index: usize) -> Option<DVec3> {
        Some(match *self.get(index)? {
            [x, y, z, ..] => DVec3::new(x, y, z),
            [x, y] => DVec3::new(x, y, 0.0),
            ref one => DVec3::splat(one[0]),
        })
    }

    pub fn vectors(&self) -> impl Iterator<Item = DVec3> {
        (0..self.len()).filter_map(|index| self.vector(index))
    }

    pub fn rotation(&self, index: usize) -> Option<DQuat> {
        let &[w, x, y, z] = self.get(index)?.first_chunk()?;
        Some(unit_quaternion(DQuat::from_xyzw(x, y, z, w)))
    }

    /// USD's rows, which multiply from the right, are our columns.
    pub fn matrix(&self, index: usize) -> Option<DAffine3> {
        Some(DAffine3::from_mat4(DMat4::from_cols_array(self.get(index)?.first_chunk()?)))
    }
}

/// An attribute that may vary in time.
pub(super) struct Signal {
    query: AttributeQuery,
    /// The times of its samples in seconds, if there are several.
    pub keys: Vec<f64>,
}

impl<'a> Stage<'a> {
    pub fn new(composed: usd::Stage, context: &'a Context<'a>) -> Self {
        let rate = Some(composed.time_codes_per_second()).filter(|it| it.is_normal() && *it > 0.0);
        let (first, last) = (composed.start_time_code(), composed.end_time_code());
        let has_range =
            composed.has_authored_time_code_range() && (last - first).is_finite() && last >= first;
        let codes_per_second = rate.unwrap_or(24.0);
        let seconds = |code: f64| (has_range && last > first).then_some(code / codes_per_second);
        let span = Span { start: seconds(first), end: seconds(last) };
        let start = if has_range { TimeCode::new(first) } else { TimeCode::EARLIEST };
        Self { composed, span, context, codes_per_second, start, failure: RefCell::default() }
    }

    /// Fails if a value could not be read, or after cancellation.
    pub fn check(&self) -> Result<()> {
        self.failure.take().map_or_else(|| self.context.progress.check(), Err)
    }

    /// The answer to a question put to openusd.
    pub fn ok<T: Default>(&self, answer: Result<T, impl std::fmt::Display>) -> T {
        answer.unwrap_or_else(|error| {
            self.failure.borrow_mut().get_or_insert(Error::malformed(format!("{error:#}")));
            T::default()
        })
    }

    /// The tree of the places that a prim is composed from.
    pub fn index(&self, prim: &Prim) -> PrimIndex {
        self.ok(prim.prim_index().graph())
    }

    pub fn value(&self, attribute: &Attribute) -> Option<Value> {
        self.ok(attribute.get_at(self.start))
    }

    /// Empty if the prim has no such attribute.
    pub fn numbers(&self, prim: &Prim, name: &str) -> Numbers {
        self.counted(self.value(&prim.attribute(name)))
    }

    pub fn scalar(&self, prim: &Prim, name: &str) -> Option<f64> {
        self.numbers(prim, name).scalar(0)
    }

    pub fn token(&self, prim: &Prim, name: &str) -> String {
        self.value(&prim.attribute(name)).and_then(text).unwrap_or_default()
    }

    pub fn tokens(&self, prim: &Prim, name: &str) -> Vec<String> {
        match self.value(&prim.attribute(name)) {
            Some(Value::TokenVec(tokens)) => tokens.into_iter().map(String::from).collect(),
            Some(Value::StringVec(strings)) => strings,
            _ => Vec::new(),
        }
    }

    pub fn metadata(&self, attribute: &Attribute, key: &str) -> Option<Value> {
        self.ok(attribute.get_metadata(key))
    }

    pub fn targets(&self, prim: &Prim, name: &str) -> Vec<Path> {
        self.ok(prim.relationship(name).targets())
    }

    pub fn target(&self, prim: &Prim, name: &str) -> Option<Path> {
        self.targets(prim, name).into_iter().next()
    }

    pub fn prim(&self, path: &Path) -> Prim {
        let checked = self.ok(screen::check_path(path).map(|()| Some(path.clone())));
        self.composed.prim(checked.unwrap_or_else(Path::abs_root))
    }

    pub fn kind(&self, prim: &Prim) -> String {
        self.ok(prim.type_name()).map(String::from).unwrap_or_default()
    }

    pub fn signal(&self, prim: &Prim, name: &str) -> Signal {
        let query = prim.attribute(name).query();
        let codes = Some(self.ok(query.time_sample_times())).filter(|codes| codes.len() > 1);
        let keys = codes.into_iter().flatten().map(|code| code / self.codes_per_second).collect();
        Signal { query, keys }
    }

    /// The value at a time in seconds, or else at the start.
    pub fn value_at(&self, signal: &Signal, seconds: Option<f64>) -> Option<Value> {
        // Going to seconds and back must not land just before a sample that is held.
        let code = |seconds: f64| (seconds * self.codes_per_second * 1e6).round() / 1e6;
        self.ok(signal.query.get_at(seconds.map_or(self.start, |it| TimeCode::new(code(it)))))
    }

    pub fn numbers_at(&self, signal: &Signal, seconds: Option<f64>) -> Numbers {
        let value = self.value_at(signal, seconds);
        let is_scalar = matches!(value, Some(Value::Int64(_) | Value::Double(_)));
        let scalar = seconds.filter(|_| is_scalar).and_then(|now| self.between_keys(signal, now));
        self.counted(scalar.map(Value::Double).or(value))
    }

    /// openusd holds a sample of a text layer if it, or the next, is written as a whole number.
    fn between_keys(&self, signal: &Signal, seconds: f64) -> Option<f64> {
        let next = signal.keys.partition_point(|&key| key <= seconds);
        let (start, end) = (*signal.keys.get(next.checked_sub(1)?)?, *signal.keys.get(next)?);
        let at = |key| Numbers::of(&self.value_at(signal, Some(key))?)?.scalar(0);
        let (from, to) = (at(start)?, at(end)?);
        Some(from + (to - from) * ((seconds - start) / (end - start)))
    }

    /// The times at which to sample these signals. There are none if all are constant.
    pub fn times<'s>(
        &self,
        signals: impl Iterator<Item = &'s Signal>,
        is_curved: bool,
    ) -> Vec<f64> {
        self.span
            .sample_times(signals.flat_map(|signal| &signal.keys).copied().collect(), is_curved)
    }

    /// Many prims may share one array of a file, so it counts each time that it is read.
    fn counted(&self, value: Option<Value>) -> Numbers {
        let numbers = value.as_ref().and_then(Numbers::of).unwrap_or_default();
        let Err(error) = self.context.reserve(numbers.all.len() as u64 * 4) else { return numbers };
        self.failure.borrow_mut().get_or_insert(error);
        Numbers::default()
    }
}

pub(super) fn text(value: Value) -> Option<String> {
    match value {
        Value::Token(token) => Some(token.into()),
        Value::String(string) => Some(string),
        _ => None,
    }
}
