//! `export` and `batch`.

use std::sync::{Arc, Mutex};

use rastile::batch::{Batch, Event, Outcome, Output, Placement, Playback, Shard, Sky, Source};
use rastile::export::{self, Format};
use rastile::image::{self, Rgba, Rgba32FImage, RgbaImage};
use rastile::{Result, load::Loader, pool::Pool};

use crate::{SQUARE, square};

#[test]
fn pictures_are_encoded_and_saved() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("new/a.png");
    let picture = RgbaImage::from_pixel(2, 2, Rgba([1, 2, 3, 4]));
    export::save(&picture, &path)?;
    assert_eq!(image::open(&path).unwrap().into_rgba8(), picture);
    assert_eq!(std::fs::read(&path)?, export::encode(&picture, Format::of(&path)?, 90)?);
    assert!(export::encode_linear(&Rgba32FImage::new(2, 2), "npy".parse()?)?.ends_with(&[0; 64]));
    Ok(())
}

#[test]
fn any_output_is_saved_from_its_pixels() -> Result<()> {
    use rastile::renderer::OutputKind::Depth;
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("depth.png");
    export::save_output(Depth, (2, 1), &[0.0, 1.5f32], &path)?;
    assert_eq!(*image::open(&path).unwrap().into_luma16(), [0, 1500]);
    assert!(export::save_output(Depth, (2, 2), &[0.0, 1.5f32], &path).is_err());
    Ok(())
}

#[test]
fn a_batch_writes_each_view_of_each_model() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    export::write(path("models/square.gltf"), SQUARE)?;

    let mut batch = Batch::default();
    (batch.views.size, batch.views.placement) = ((8, 8), Placement::Own("plan".into()));
    batch.views.playback = Playback::Frames(2);
    (batch.sky, batch.variant, batch.shard) =
        (Sky::Studio, Some("green".into()), Shard::new(0, 1)?);
    batch.outputs.picture = Some(Output::files(path("{name}-{frame:1}.png"))?);
    batch.outputs.depth = Some(Output::files_as(path("{frame:1}.depth"), Format::Npy));
    batch.outputs.cameras = Some(path("{name}.json"));

    let pool = Arc::new(Pool::new(2)?);
    let views = batch.views.of(&square(&pool)?, &pool)?;
    assert_eq!(views[1].moment.map(|moment| moment.seconds), Some(1.0));

    let (sources, written) = (Source::find(path("models"))?, Mutex::new(Vec::new()));
    let plan = batch.plan(&sources)?;
    assert_eq!(plan.model_count(), 1);
    plan.run(&pool, &Loader::new(&pool), |event| {
        if let Event::Finished(report) = event {
            assert!(matches!(report.outcome, Outcome::Done), "{}", report.to_json());
            written.lock().unwrap().clone_from(&report.written);
        }
    })?;
    let mut written = written.into_inner().unwrap();
    written.sort();
    let names = ["0.depth", "1.depth", "square-0.png", "square-1.png", "square.json"];
    assert_eq!(written, names.map(path));
    Ok(())
}

#[test]
fn a_batch_writes_any_output() -> Result<()> {
    use rastile::renderer::OutputKind::Faces;
    let (folder, pool) = (tempfile::tempdir()?, Arc::new(Pool::new(1)?));
    let (path, mut batch) = (folder.path().join("faces.npy"), Batch::default());
    batch.views.size = (8, 8);
    batch.outputs.set(Faces, Some(Output::files(&path)?));
    assert_eq!(batch.outputs.get(Faces), Some(&Output::files(&path)?));
    let view = batch.views.of(&square(&pool)?, &pool)?[0];
    assert_eq!((view.spin, view.outliers), (0f64, 0u64));

    batch.plan(&[Source::embedded()])?.run(&pool, &Loader::new(&pool), |event| {
        if let Event::Finished(report) = event {
            assert_eq!((report.shard, report.shard.to_string()), (Shard::ALL, "0/1".into()));
        }
    })?;
    assert!(path.is_file());
    Ok(())
}
