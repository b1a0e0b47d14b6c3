#![allow(missing_docs)]
use rastile::{
    camera::*, environment::Environment, glam::*, load::Loader, pool::Pool, renderer::*, *,
};
use std::{sync::Arc, time::Instant};
fn main() -> Result<()> {
    let env = |k: &str, d: &str| std::env::var(k).unwrap_or(d.into());
    let pool = Arc::new(Pool::new(env("T", "1").parse().unwrap())?);
    let loader = Loader::new(&pool);
    let c = "/work/shared/corpus";
    let t = Instant::now();
    let sky = loader.sky(format!("{c}/skyboxes/autoshop_01_1k.hdr"))?;
    let t1 = t.elapsed();
    let sky = Environment::new(&sky, &pool);
    if env("L", "") != "" {
        println!("sky load {t1:?} prep {:?}", t.elapsed() - t1);
    }
    for name in std::env::args().skip(1) {
        let (path, eye, at, fov): (_, _, _, f64) = match name.as_str() {
            "helmet" | "msaa" => {
                ("DamagedHelmet/DamagedHelmet.gltf", dvec3(0., 0., 3.), DVec3::ZERO, 45.)
            }
            "sponza" => ("Sponza/Sponza.gltf", dvec3(-1.2, 2., 0.), dvec3(0., 2.2, 0.), 60.),
            "dragon" => ("Dragon/Dragon.gltf", dvec3(0., 0.14, 0.26), dvec3(0., 0.125, 0.), 45.),
            _ => ("GlassTable/scene.gltf", dvec3(110., 150., 110.), dvec3(110., 30., -110.), 45.),
        };
        let t = Instant::now();
        let scene = loader.model(format!("{c}/bench/{path}"))?;
        let t1 = t.elapsed();
        let model = Model::new(scene, &pool)?;
        if env("L", "") != "" {
            println!("load {t1:?} prep {:?}", t.elapsed() - t1);
        }
        let mut s = Settings::default();
        s.antialiasing = if name == "msaa" { Antialiasing::Msaa4 } else { Antialiasing::None };
        if env("FLOOR", "") != "" {
            s.floor = true;
            s.shadows = true;
            s.axes = true;
        }
        let mut r = Renderer::new(pool.clone()).with_simd(env("S", "auto").parse()?);
        let mut target = Target::new(1920, 1080)?;
        let cam = Camera::look_at(eye, at, Lens::Perspective { vertical_angle: fov.to_radians() })?;
        r.render(&model, &sky, &cam, &s, &mut target)?;
        export::save(&target.to_image(), format!("/tmp/zz-{name}.png"))?;
        // Per tile-independent noise: the best of several turns, frame by frame.
        let mut best = [[f64::MAX; 6]; 12];
        let mut tot = pipeline::ThreadStats::default();
        for _ in 0..env("N", "6").parse().unwrap() {
            for (i, cam) in cam.turntable(at, 12).enumerate() {
                let t = Instant::now();
                r.render(&model, &sky, &cam, &s, &mut target)?;
                let e = t.elapsed();
                let x = r.stats().total();
                for (b, d) in best[i].iter_mut().zip([
                    e,
                    x.geometry,
                    x.visibility,
                    x.shading,
                    x.background,
                    x.output,
                ]) {
                    *b = b.min(d.as_secs_f64() * 1e3);
                }
                tot = x;
            }
        }
        let m = |k: usize| best.iter().map(|b| b[k]).sum::<f64>() / 12.;
        println!(
            "{name:7} {:6.2} ms  geo {:5.2} vis {:5.2} shade {:5.2} bg {:5.2} out {:5.2} | binned {} passed {} shaded {} lanes {}",
            m(0),
            m(1),
            m(2),
            m(3),
            m(4),
            m(5),
            tot.binned,
            tot.passed,
            tot.shaded,
            tot.lanes
        );
    }
    Ok(())
}
