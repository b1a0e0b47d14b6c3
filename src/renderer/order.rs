//! Drawing opaque objects from near to far, so that what is hidden is culled or fails its tests.
//!
//! Order shows only where two surfaces tie in depth, and for that their boxes must meet. Those
//! that do keep the world's order, so the picture is the same as without sorting.

use glam::Vec3;

/// A draw's box in stage space, and how far off it begins.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: Vec3,
    pub max: Vec3,
    pub distance: f32,
}

/// The numbers of the draws in their new order. `None` if that takes over `budget` comparisons.
pub(super) fn near_to_far(extents: &[Extent], budget: usize) -> Option<Vec<usize>> {
    let mut meetings = meetings(extents, budget)?;
    meetings.sort_unstable();
    let mut keys: Vec<f32> = extents.iter().map(|extent| extent.distance).collect();
    for (later, earlier) in meetings {
        keys[later] = std::cmp::max_by(keys[later], keys[earlier], f32::total_cmp);
    }
    let mut order: Vec<usize> = (0..extents.len()).collect();
    order.sort_by(|&a, &b| keys[a].total_cmp(&keys[b]));
    Some(order)
}

/// Each pair of boxes that meet, the later first. They are found by a sweep along the axis on
/// which the boxes are most spread out.
fn meetings(extents: &[Extent], mut budget: usize) -> Option<Vec<(usize, usize)>> {
    let starts = || extents.iter().map(|extent| extent.min);
    let axis = (starts().reduce(Vec3::max)? - starts().reduce(Vec3::min)?).max_position();
    let mut sweep: Vec<(usize, &Extent)> = extents.iter().enumerate().collect();
    sweep.sort_unstable_by(|a, b| a.1.min[axis].total_cmp(&b.1.min[axis]));
    let mut meetings = Vec::new();
    for (place, &(number, own)) in sweep.iter().enumerate() {
        for &(other, next) in
            sweep[place + 1..].iter().take_while(|next| next.1.min[axis] <= own.max[axis])
        {
            budget = budget.checked_sub(1)?;
            if (own.min.cmple(next.max) & next.min.cmple(own.max)).all() {
                meetings.push((number.max(other), number.min(other)));
            }
        }
    }
    Some(meetings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_that_meet_keep_their_order_and_others_go_by_distance() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut extent = |_| {
            let min = Vec3::from_array([(); 3].map(|()| random.f32() * 10.0));
            Extent { min, max: min + random.f32() * 2.0, distance: min.z }
        };
        let extents: Vec<_> = (0..200).map(&mut extent).collect();
        let meet = |a: usize, b: usize| {
            let (a, b) = (extents[a], extents[b]);
            a.min.max(b.min).cmple(a.max.min(b.max)).all()
        };
        let is_alone = |a| (0..extents.len()).all(|b| a == b || !meet(a, b));
        let order = near_to_far(&extents, usize::MAX).unwrap();
        for (place, &first) in order.iter().enumerate() {
            assert!(order[place + 1..].iter().all(|&then| !meet(first, then) || first < then));
        }
        assert!(order.iter().filter(|&&a| is_alone(a)).is_sorted_by_key(|&a| extents[a].distance));
        assert!(near_to_far(&extents, 10).is_none());
    }
}
