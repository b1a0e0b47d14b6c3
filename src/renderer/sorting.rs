//! Putting the triangles of blended meshes in order from far to near.

use super::item::Item;
use super::stage::View;

#[derive(Default)]
pub(super) struct TriangleSorter {
    /// How near each triangle of one mesh is, and its number.
    keys: Vec<(i32, u32)>,
    indices: Vec<u32>,
}

impl TriangleSorter {
    pub fn clear(&mut self) {
        self.indices.clear();
    }

    /// The indices of all items, one item after another.
    pub fn all(&self) -> &[u32] {
        &self.indices
    }

    /// Sorts by the middles of the triangles. Ties keep the file's order.
    pub fn add(&mut self, item: &Item, view: &View) {
        let (mesh, triangles) = (&item.shader.mesh, item.primitive.indices.as_chunks::<3>().0);
        let nearer = mesh.to_stage.matrix3.transpose() * -view.distance.truncate().as_vec3();
        self.keys.clear();
        self.keys.extend(triangles.iter().zip(0..).map(|(triangle, number)| {
            let [a, b, c] = triangle.map(|index| mesh.positions[index as usize]);
            (ordered_bits((a + b + c).dot(nearer)), number)
        }));
        self.keys.sort_unstable();
        self.indices.extend(self.keys.iter().flat_map(|&(_, number)| triangles[number as usize]));
    }
}

/// An integer that sorts as the float does.
fn ordered_bits(value: f32) -> i32 {
    let bits = value.to_bits() as i32;
    if bits < 0 { bits ^ i32::MAX } else { bits }
}
