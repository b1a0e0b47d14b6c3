//! Boids after Craig Reynolds: each keeps its distance, matches its neighbours and follows a leader.
//!
//! A step reads only the previous step, and visits neighbours in an order that the grid fixes, so
//! the result is the same on any number of threads.

use std::collections::VecDeque;

use rastile::glam::{IVec3, Vec3};
use rastile::pool::Pool;

/// Seconds in one step.
const STEP: f32 = 1.0 / 60.0;
/// After this many steps, scattered boids have become a flock.
pub const SETTLING_STEPS: usize = 780;
/// How far a boid sees, which is also the side of a grid cell.
const SIGHT: f32 = 1.25;
/// Cells along each side of the grid. Boids beyond it share its outermost cells.
const SIDE: i32 = 44;
const SPEEDS: (f32, f32) = (3.0, 15.0);
const LEADER_SPEED: f32 = 11.0;
/// The most that the leader can accelerate, which makes it sweep around a target that stands still.
const LEADER_AGILITY: f32 = 9.0;
/// How many steps behind the leader the last boids fly.
const TRAIL: usize = 330;
const CHUNK: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Boid {
    pub position: Vec3,
    /// From 0 to 1, and fixed for life. It sets the place in the line, colour and wing beat.
    pub character: f32,
    pub velocity: Vec3,
    /// How far the wings are through their beat, from 0 to 1.
    pub beat: f32,
}

impl Boid {
    fn fly(&mut self, acceleration: Vec3) {
        let velocity = self.velocity + acceleration * STEP;
        let speed = velocity.length().clamp(SPEEDS.0, SPEEDS.1);
        self.velocity = velocity.normalize_or(Vec3::X) * speed;
        self.position += self.velocity * STEP;
        self.beat = (self.beat + (2.5 + self.character) * STEP).fract();
    }
}

#[derive(Clone)]
pub struct Flock {
    pub leader: Boid,
    pub boids: Vec<Boid>,
    /// Where the leader has been, newest first.
    trail: VecDeque<Vec3>,
    steps: u64,
    grid: Grid,
    random: u64,
}

impl Flock {
    pub fn new(count: usize) -> Self {
        let leader = Boid { position: Vec3::ZERO, velocity: Vec3::X, character: 1.0, beat: 0.0 };
        let mut flock = Self {
            leader,
            boids: Vec::new(),
            trail: [Vec3::ZERO; TRAIL].into(),
            steps: 0,
            grid: Grid::default(),
            random: 1,
        };
        flock.add(count);
        flock
    }

    /// Scatters more boids around the leader.
    pub fn add(&mut self, count: usize) {
        for _ in 0..count {
            let offset = Vec3::new(self.random(), self.random(), self.random()) - 0.5;
            let position = self.leader.position + offset * Vec3::new(36.0, 12.0, 24.0);
            let (character, beat) = (self.random(), self.random());
            self.boids.push(Boid { position, character, beat, ..self.leader });
        }
    }

    /// With no target, the leader flies a figure of eight.
    pub fn step(&mut self, target: Option<Vec3>, pool: &Pool) {
        self.steps += 1;
        let wave = |rate: f64| libm::sin(self.steps as f64 * f64::from(STEP) * rate) as f32;
        let target =
            target.unwrap_or(Vec3::new(27.0 * wave(0.4), 11.0 * wave(0.8), 6.0 * wave(0.3)));
        let wanted = (target - self.leader.position).normalize_or_zero() * LEADER_SPEED;
        self.leader.fly(((wanted - self.leader.velocity) * 2.0).clamp_length_max(LEADER_AGILITY));

        self.trail.pop_back();
        self.trail.push_front(self.leader.position);

        self.grid.fill(&self.boids, self.trail[TRAIL / 2]);
        let (grid, trail) = (&self.grid, &self.trail);
        pool.for_each_chunk(&mut self.boids, CHUNK, |chunk, boids| {
            for (boid, before) in boids.iter_mut().zip(&grid.sorted[chunk * CHUNK..]) {
                *boid = *before;
                let goal = trail[(before.character * (TRAIL - 1) as f32) as usize];
                boid.fly(steering(before, grid, goal));
            }
        });
    }

    /// From 0 to 1, by Knuth's linear congruential generator.
    fn random(&mut self) -> f32 {
        self.random = self.random.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.random >> 40) as f32 / (1 << 24) as f32
    }
}

fn steering(boid: &Boid, grid: &Grid, goal: Vec3) -> Vec3 {
    let (mut apart, mut together, mut along, mut total) = (Vec3::ZERO, Vec3::ZERO, Vec3::ZERO, 0.0);
    for row in grid.rows_near(boid.position) {
        for other in row {
            let offset = other.position - boid.position;
            let nearness = (1.0 - offset.length_squared() / (SIGHT * SIGHT)).max(0.0);
            apart -= offset * (nearness * nearness);
            together += offset * nearness;
            along += other.velocity * nearness;
            total += nearness;
        }
    }
    // A boid is its own neighbour, so `total` is at least one.
    let follow = ((goal - boid.position) * 2.0).clamp_length_max(30.0) - boid.velocity;
    apart * 40.0 + together / total * 6.0 + (along / total - boid.velocity) * 4.0 + follow * 1.5
}

/// The boids sorted by cell, so that a row of neighbouring cells is one slice.
#[derive(Clone, Default)]
struct Grid {
    centre: Vec3,
    sorted: Vec<Boid>,
    /// Where each cell starts in `sorted`, and then where the last ends.
    starts: Vec<u32>,
    cells: Vec<u32>,
}

impl Grid {
    /// A counting sort, which keeps the order within a cell.
    fn fill(&mut self, boids: &[Boid], centre: Vec3) {
        self.centre = centre;
        self.cells.clear();
        self.cells.extend(boids.iter().map(|boid| number(cell(boid.position - centre)) as u32));
        self.starts.clear();
        self.starts.resize(SIDE.pow(3) as usize + 1, 0);
        self.cells.iter().for_each(|&cell| self.starts[cell as usize] += 1);
        let mut end = 0;
        for start in &mut self.starts {
            end += *start;
            *start = end;
        }
        boids.clone_into(&mut self.sorted);
        for (boid, &cell) in boids.iter().zip(&self.cells).rev() {
            self.starts[cell as usize] -= 1;
            self.sorted[self.starts[cell as usize] as usize] = *boid;
        }
    }

    /// Every boid within sight of `position`, and some more.
    fn rows_near(&self, position: Vec3) -> impl Iterator<Item = &[Boid]> {
        let middle = cell(position - self.centre);
        (0..9).map(move |row| {
            let first = number(middle + IVec3::new(-1, row % 3 - 1, row / 3 - 1));
            &self.sorted[self.starts[first] as usize..self.starts[first + 3] as usize]
        })
    }
}

/// Never on the grid's border, so every cell in use has all its neighbours.
fn cell(offset: Vec3) -> IVec3 {
    (offset / SIGHT + SIDE as f32 / 2.0).as_ivec3().clamp(IVec3::ONE, IVec3::splat(SIDE - 2))
}

fn number(cell: IVec3) -> usize {
    ((cell.z * SIDE + cell.y) * SIDE + cell.x) as usize
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_grid_finds_the_same_neighbours_as_looking_at_everyone() {
        use super::*;
        let (boids, mut grid) = (Flock::new(3000).boids, Grid::default());
        // Off centre, so that some boids lie beyond the grid.
        grid.fill(&boids, Vec3::splat(20.0));
        for boid in &boids {
            let is_near = |other: &&Boid| other.position.distance(boid.position) < SIGHT;
            let found = grid.rows_near(boid.position).flatten().filter(is_near).count();
            assert_eq!(found, boids.iter().filter(is_near).count());
        }
    }

    #[test]
    fn the_flock_goes_to_the_target_in_the_same_way_on_any_number_of_threads() {
        use super::*;
        let target = Vec3::new(40.0, 10.0, 0.0);
        let [alone, shared] = [1, 5].map(|threads| {
            let (pool, mut flock) = (Pool::new(threads).unwrap(), Flock::new(1000));
            (0..600).for_each(|_| flock.step(Some(target), &pool));
            flock.boids
        });
        assert_eq!(alone, shared);
        let middle = alone.iter().map(|boid| boid.position).sum::<Vec3>() / 1000.0;
        assert!(middle.distance(target) < 15.0, "the flock is at {middle}");
    }
}
