//! Renders the model file named on the command line, or else the embedded one, to `model.png`.

use std::sync::Arc;

use rastile::camera::Framing;
use rastile::environment::Environment;
use rastile::renderer::{Model, Renderer, Settings};
use rastile::{Target, assets, export, load::Loader, pool::Pool};

fn main() -> rastile::Result<()> {
    let pool = Arc::new(Pool::default());
    let loader = Loader::new(&pool);
    let path = std::env::args_os().nth(1);
    let scene = path.map_or_else(|| assets::model(&loader), |path| loader.model(path))?;
    let model = Model::new(scene, &pool)?;
    let sky = Environment::new(&assets::outdoors(&loader)?, &pool);
    let camera = Framing::new(1024, 768).fit(model.scene(), model.pose()).camera();
    let mut target = Target::new(1024, 768)?;
    Renderer::new(pool.clone()).render(&model, &sky, &camera, &Settings::default(), &mut target)?;
    export::save(&target.to_image(), "model.png")
}
