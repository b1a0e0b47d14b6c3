//! Frame time at 1080p by thread count, on the embedded scenes and on `$RASTILE_MODEL`.
#![allow(missing_docs)]

use std::sync::Arc;

use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::load::Loader;
use rastile::pool::Pool;
use rastile::renderer::{Antialiasing, Model, Renderer, Settings};
use rastile::{Result, Target, assets};

const WIDTH: u32 = 1920;
const HEIGHT: u32 = 1080;

/// 1, 2, 4 and so on, and the number of cores.
fn thread_counts() -> impl Iterator<Item = usize> {
    let cores = Pool::default().threads();
    (0..).map(|power| 1 << power).take_while(move |&threads| threads < cores).chain([cores])
}

fn turntable(
    criterion: &mut Criterion,
    name: &str,
    (model, sky, settings): (&Model, &Environment, &Settings),
) -> Result<()> {
    let camera = Framing::new(WIDTH, HEIGHT).fit(model.scene(), model.pose()).camera();
    let cameras: Vec<_> = camera.turntable(model.pose().bounds().center(), 12).collect();
    let mut target = Target::new(WIDTH, HEIGHT)?;
    let mut group = criterion.benchmark_group(name);
    for threads in thread_counts() {
        let (mut renderer, mut cameras) =
            (Renderer::new(Arc::new(Pool::new(threads)?)), cameras.iter().cycle());
        group.bench_function(BenchmarkId::new("threads", threads), |bencher| {
            bencher.iter(|| {
                renderer.render(model, sky, cameras.next().unwrap(), settings, &mut target).unwrap()
            });
        });
    }
    Ok(())
}

fn all_scenes(criterion: &mut Criterion) -> Result<()> {
    let pool = Pool::default();
    let loader = Loader::new(&pool);
    let studio = Environment::new(&assets::studio(&loader)?, &pool);
    let outdoors = Environment::new(&assets::outdoors(&loader)?, &pool);
    let embedded = Model::new(assets::model(&loader)?, &pool)?;

    let (mut plain, mut rich) = (Settings::default(), Settings::default());
    plain.antialiasing = Antialiasing::None;
    (rich.shadows, rich.floor) = (true, true);
    turntable(criterion, "studio", (&embedded, &studio, &plain))?;
    turntable(criterion, "outdoors with msaa, shadows and floor", (&embedded, &outdoors, &rich))?;
    if let Some(path) = std::env::var_os("RASTILE_MODEL") {
        turntable(
            criterion,
            "your model",
            (&Model::new(loader.model(path)?, &pool)?, &studio, &plain),
        )?;
    }
    Ok(())
}

fn frames(criterion: &mut Criterion) {
    all_scenes(criterion).unwrap_or_else(|error| panic!("{error}"));
}

criterion_group! { name = benches; config = Criterion::default().sample_size(24); targets = frames }
criterion_main!(benches);
