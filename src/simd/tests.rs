use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

type Words = [i32; LANES];

/// Every operation's result on the same inputs. NaN payloads are not promised, so NaNs are made one.
#[inline(always)]
fn all_results<S: Simd>(_: S, [a, b, c]: [Words; 3], bits: u16) -> Vec<Words> {
    let (i, j) = (I32::<S>::load(&a), I32::<S>::load(&b));
    let (x, y, z) = (i.as_f32_bits(), j.as_f32_bits(), I32::<S>::load(&c).as_f32_bits());
    let mask = Mask::<S>::from_bits(bits);

    let floats = [x + y, x - y, x * y, x / y, x.min(y), x.max(y), x.mul_add(y, z), x.sqrt()];
    let more_floats = [x.floor(), -x, x.abs(), x.copysign(y), i.to_f32(), x.if_else(mask, y)];
    let ints = [i + j, i - j, i * j, i & j, i | j, i ^ j, i << j, i >> j, i.shr_unsigned(j)];
    let more_ints = [i.min(j), i.max(j), x.to_i32(), x.round_to_i32(), i.lookup(&c)];
    let masks = [x.lt(y), x.le(y), x.eq(y), i.eq(j), i.lt(j), i.le_unsigned(j), !mask ^ i.gt(j)];

    let floats = floats.into_iter().chain(more_floats).map(|f| f.if_else(f.eq(f), 7.0).to_bits());
    let masks = masks.into_iter().map(|mask| I32::splat(mask.to_bits().into()));
    floats.chain(ints).chain(more_ints).chain(masks).map(I32::to_array).collect()
}

#[inline(always)]
fn check_moves<S: Simd>(_: S, values: Words, bits: u16) {
    let chosen: Vec<i32> = set_bits(bits).map(|lane| values[lane]).collect();
    let mut packed = [0; LANES];
    I32::<S>::load(&values).compress(bits, &mut packed);
    assert_eq!(packed[..chosen.len()], chosen);

    let dealt = I32::<S>::expand(&packed, bits).to_array();
    assert!(set_bits(bits).all(|lane| dealt[lane] == values[lane]));

    let mut stored = Lanes([7; LANES]);
    I32::<S>::load(&values).store_where(Mask::from_bits(bits), &mut stored);
    let expected = |lane: usize| if bits >> lane & 1 == 1 { values[lane] } else { 7 };
    assert_eq!(stored.0, std::array::from_fn(expected));

    let mut table: SpreadTable = bytemuck::Zeroable::zeroed();
    (0..256).for_each(|entry| table.0[entry / LANES][entry % LANES] = entry as f32);
    let first = values[0].rem_euclid(241);
    let rising: Words =
        std::array::from_fn(|lane| first + (bits & !(!0 << lane)).count_ones() as i32);
    assert_eq!(table.spread(I32::<S>::load(&rising)).to_array(), rising.map(|index| index as f32));

    let words: Vec<u32> = (1..=40).collect();
    for offsets in [values.map(|value| value.rem_euclid(37)), values.map(|value| value % 44)] {
        for (word, read) in (0..).zip(I32::<S>::load(&offsets).gather(&words)) {
            let expected =
                offsets.map(|at| if at >= 0 && at + word < 40 { at + word + 1 } else { 0 });
            assert_eq!(read.to_array(), expected);
        }
        let offsets = I32::<S>::load(&offsets).max(0) >> 1;
        for step in [1, 18, 30] {
            let ([_, stepped], moved) =
                (offsets.gather_at(&words, [0, step]), offsets + step as i32);
            assert_eq!(stepped.map(I32::to_array), moved.gather(&words).map(I32::to_array));
        }
    }
}

fn words() -> impl Strategy<Value = Words> {
    let edges = vec![0.0, -0.0, 0.5, 1.5, -2.5, 2_147_483_648.0, f32::INFINITY, f32::NAN, 1e-42];
    let floats = prop_oneof![proptest::sample::select(edges), -100.0..100.0f32];
    proptest::array::uniform16(prop_oneof![any::<i32>(), floats.prop_map(|f| f.to_bits() as i32)])
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn every_level_matches_the_portable_one(inputs in [words(), words(), words()], bits: u16) {
        let results = |level: Level| dispatch!(level, |simd| all_results(simd, inputs, bits));
        for level in Level::available() {
            prop_assert_eq!(results(level), all_results(Portable, inputs, bits), "{}", level);
        }
    }

    #[test]
    fn lanes_move_to_where_indexing_puts_them(values in words(), bits: u16) {
        check_moves(Portable, values, bits);
        for level in Level::available() {
            dispatch!(level, |simd| check_moves(simd, values, bits));
        }
    }
}

#[test]
fn a_level_that_the_cpu_lacks_is_an_error() {
    let foreign = if cfg!(target_arch = "aarch64") { "avx2" } else { "neon" };
    assert!(foreign.parse::<Level>().unwrap_err().to_string().contains("scalar"));
    assert_eq!("auto".parse::<Level>().unwrap(), Level::best());
}

/// Sums that lie a hair from halfway between two floats, where rounding twice goes wrong.
#[test]
fn multiply_add_rounds_once() {
    #[inline(always)]
    fn fused<S: Simd>(_: S, [a, b, c]: [f32; 3]) -> f32 {
        F32::<S>::splat(a).mul_add(b, c).first()
    }
    let (half_step, tiny) = (f32::EPSILON / 2.0, f32::from_bits(1));
    let (over, under) = (1.0 + f32::EPSILON, 1.0 - f32::EPSILON);
    for (factor, addend) in [(half_step, over), (half_step, -over), (half_step, 1.0)] {
        let subnormal = [over * 2f32.powi(-75), under * 2f32.powi(-75), tiny * 4_194_305.0];
        for terms @ [a, b, c] in [[over * factor, under, addend], [factor, 1.0, addend], subnormal]
        {
            for level in Level::available() {
                assert_eq!(dispatch!(level, |simd| fused(simd, terms)), a.mul_add(b, c), "{level}");
            }
        }
    }
}
