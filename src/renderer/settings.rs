//! Everything about a picture other than its objects, sky, camera and size.

mod clip;
mod exposure;
mod lights;
mod preset;
pub(crate) mod setting;
mod syntax;
pub(crate) mod text;

pub use clip::ClipPlane;
use clip::Plane;
use exposure::Exposure;
use lights::{Lights, Power};
use preset::Presets;
use setting::{Setting, SettingGroup, settings};
use syntax::{ANY, Angle, Backdrop, Color, Number, OneOf, OrAuto, Switch};

use super::{Antialiasing, Light, ToneMap};
use crate::scene::Image;
use crate::texture::Filter;

/// How surfaces are coloured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Shading {
    /// The glTF material with all its extensions.
    #[default]
    Pbr,
    /// Blinn-Phong.
    Phong,
    /// The base colour alone.
    Unlit,
    /// World-space normals, with -1 to 1 as 0 to 255.
    Normals,
    /// The base colour, with no exposure or tone mapping.
    BaseColor,
    /// The roughness, with 0 to 1 as 0 to 255.
    Roughness,
    /// The metalness, likewise.
    Metallic,
    /// The first texture coordinates in red and green, likewise. They wrap around.
    Uvs,
    /// The occlusion map, likewise, and any [ambient occlusion](Settings::ambient_occlusion).
    Occlusion,
    /// From white at the front of the sphere around the objects to black at its back.
    Depth,
    /// A colour for each node.
    Ids,
    /// How many surfaces cover each pixel, hidden ones too, over black. Each adds 1/8 of linear
    /// red, 1/32 of green and 1/128 of blue.
    Overdraw,
}

/// What is behind the model. It never changes how the model is lit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Background {
    /// The environment, tone mapped like the model.
    #[default]
    Sky,
    /// Nothing. The picture then has straight alpha.
    Transparent,
    /// An sRGB colour, which comes out as it is given.
    Color([u8; 3]),
}

const SHADINGS: OneOf<Shading> = OneOf(&[
    ("pbr", "PBR", Shading::Pbr),
    ("phong", "Phong", Shading::Phong),
    ("unlit", "Unlit", Shading::Unlit),
    ("base-color", "Base colour", Shading::BaseColor),
    ("roughness", "Roughness", Shading::Roughness),
    ("metallic", "Metalness", Shading::Metallic),
    ("normals", "Normals", Shading::Normals),
    ("uvs", "UVs", Shading::Uvs),
    ("occlusion", "Occlusion", Shading::Occlusion),
    ("depth", "Depth", Shading::Depth),
    ("ids", "Ids", Shading::Ids),
    ("overdraw", "Overdraw", Shading::Overdraw),
]);
const TONE_MAPS: OneOf<ToneMap> = OneOf(&[
    ("neutral", "Neutral", ToneMap::Neutral),
    ("aces", "ACES", ToneMap::Aces),
    ("none", "None", ToneMap::None),
]);
const ANTIALIASING: OneOf<Antialiasing> = OneOf(&[
    ("none", "None", Antialiasing::None),
    ("msaa4", "MSAA", Antialiasing::Msaa4),
    ("fxaa", "FXAA", Antialiasing::Fxaa),
]);
const FILTERS: OneOf<Option<Filter>> = OneOf(&[
    ("auto", "Auto", None),
    ("nearest", "Nearest", Some(Filter::Nearest)),
    ("linear", "Linear", Some(Filter::Linear)),
]);

// The range checks, the flags, the viewer's controls and Python's keywords all follow from this.
settings! {
    Background {
        /// What is behind the model.
        background: Background = Background::Sky
            => "background", "Show", Backdrop,
            "What is behind the model: skybox, transparent or #rrggbb";
        /// Takes the place of [`background`](Self::background), as a photograph to lay objects over.
        /// It is scaled and cropped to cover the picture, and is not tone mapped.
        background_image: Option<Image> = None;
        /// Blurs the environment as a background, from 0 to 1.
        sky_blur: f32 = 0.0
            => "sky-blur", "Blur", Number::new("X", 0.0, 1.0),
            "Blur the sky as a background, from 0 to 1";
        /// A ground plane under the model, which catches shadows.
        floor: bool = false
            => "floor", "Floor", Switch(true), "Add a ground plane that catches shadows";
        /// Takes the floor's place with one that shows only its shadow: black, with an alpha of the
        /// share of the light that the objects take away. Without
        /// [`ambient_occlusion`](Self::ambient_occlusion), it turns [`shadows`](Self::shadows) on.
        shadow_catcher: bool = false
            => "shadow-catcher", "Shadow catcher", Switch(true), "Add a floor that shows only its shadow";
        /// Fades the [`shadow_catcher`](Self::shadow_catcher)'s shadow out toward the edges of the
        /// picture, so that no frame shows on a page.
        fade_shadow: bool = false
            => "fade-shadow", "Fade shadow", Switch(true),
            "Fade the shadow catcher's shadow out before the picture's edges";
        /// The floor's Y in the world. By default it is under the objects, at rest and at every
        /// moment of the animations that they are in.
        floor_height: Option<f64> = None
            => "floor-height", "Floor height", OrAuto(Number::new("Y", -ANY, ANY).usually(-2.0, 2.0)),
            "The floor's height; auto puts it under the model";
        /// Draws the world's X, Y and Z axes in red, green and blue.
        axes: bool = false
            => "axes", "Axes", Switch(true), "Draw the X, Y and Z axes in red, green and blue";
    }
    Light {
        /// Whether the environment lights the model. Default on.
        image_light: bool = true
            => "no-sky-light", "Skybox light", Switch(false), "Take no light from the sky";
        /// Shadows of the environment's brightest part, and of the first eight lights.
        shadows: bool = false
            => "shadows", "Shadows", Switch(true), "Cast shadows";
        /// How wide a directional light looks, in degrees, which softens its shadows. Default 2.
        light_degrees: f32 = 2.0
            => "light-angle", "Light angle", Number::new("DEG", 0.0, 22.0),
            "How wide directional lights look, which softens their shadows";
        /// The radius of point and spot lights, which softens their shadows. By default it is about
        /// a hundredth of the radius of the objects.
        light_radius: Option<f64> = None
            => "light-radius", "Light radius", OrAuto(Number::new("LENGTH", 0.0, ANY).usually(0.0, 0.5)),
            "The radius of point and spot lights, which softens their shadows";
        /// Darkens the environment's light and the ambient light where the model blocks them. These
        /// soft shadows take the place of the one that [`shadows`](Self::shadows) gives the
        /// environment.
        ambient_occlusion: bool = false
            => "ao", "Occlusion", Switch(true), "Darken the sky's light where the model blocks it";
        /// A factor on how much of the sky is hidden. Default 1.
        occlusion_strength: f32 = 1.0
            => "ao-strength", "Occlusion strength", Number::new("X", 0.0, 2.0),
            "How much occlusion darkens, from 0 to 2";
        /// Whether the lights that models come with shine. Default on.
        model_lights: bool = true
            => "no-model-lights", "Model's lights", Switch(false), "Turn off the model's own lights";
        /// Draws a dot at each point or spot light in [`lights`](Self::lights).
        light_markers: bool = false
            => "light-markers", "Light markers", Switch(true),
            "Draw a dot at each point and spot light";
        /// Turns the environment about +Y, in radians.
        sky_rotation: f32 = 0.0
            => "sky-rotation", "Rotation", Angle, "Turn the sky about +Y";
        /// Linear light that arrives equally from everywhere. Default none.
        ambient: glam::Vec3 = glam::Vec3::ZERO
            => "ambient", "Ambient", Power, "Light from everywhere: 1 lights white fully";
        /// Lights besides the model's own.
        lights: Vec<Light> = Vec::new()
            => "directional-light", "Directional light", Lights::Directional,
            "A distant light that shines along X,Y,Z. POWER is in lux: 3.14 lights white fully"
            => "point-light", "Point light", Lights::Point,
            "A light at a point. POWER is in candela: lux times the square of the distance"
            => "spot-light", "Spot light", Lights::Spot,
            "A light at a point, aimed at another, that reaches DEG from its axis";
    }
    Look {
        /// How surfaces are coloured.
        shading: Shading = Shading::Pbr
            => shared "preset", "Preset", Presets, "A finished look, which later flags override"
            => "shading", "Shading", SHADINGS, "How surfaces are coloured";
        /// Draws every surface in one matte colour, which shows the shape alone.
        clay: bool = false
            => "clay", "Clay", Switch(true), "Draw every surface in one matte colour";
        /// Use [`ToneMap::None`] with a float target to get the scene's own light.
        tone_map: ToneMap = ToneMap::Neutral
            => "tonemap", "Tone map", TONE_MAPS,
            "The curve from scene light to the display; EXR and NPY pictures have none";
        /// A factor on all light, before tone mapping. Default 1.
        exposure: f32 = 1.0
            => shared "exposure", "Exposure", Exposure,
            "A factor on all light; auto measures the light on the model";
        /// Measures the light that falls on the objects, and exposes for that. The
        /// [`exposure`](Self::exposure) is then a further factor.
        auto_exposure: bool = false;
        /// Whether a model's own lights are dimmed if they would burn it white, and a plain part is
        /// exposed to stand out from a background of its own colour. It acts only while the
        /// [`exposure`](Self::exposure) is 1. Default on.
        exposure_guard: bool = true
            => "no-exposure-guard", "Guard exposure", Switch(false),
            "Neither dim the model's lights nor set a part off from its background, as with --exposure X";
        /// The side of points in pixels. By default it follows from how dense they are.
        point_size: Option<f32> = None
            => "point-size", "Point size", OrAuto(Number::new("PIXELS", 0.0, 512.0).usually(1.0, 15.0)),
            "The side of points; auto follows their density";
        /// Draws the edges of triangles instead of their insides.
        wireframe: bool = false
            => "wireframe", "Wireframe", Switch(true), "Draw the edges of triangles";
        /// Draws silhouettes and creases as lines.
        edges: bool = false
            => "edges", "Edges", Switch(true), "Draw silhouettes and creases as lines";
        /// The width of those lines in pixels. Default 1.5.
        edge_width: f32 = 1.5
            => "edge-width", "Edge width", Number::new("PIXELS", 0.0, 16.0).usually(0.5, 6.0),
            "The width of those lines";
        /// Their sRGB colour, which comes out as it is given. Default black.
        edge_color: [u8; 3] = [0; 3]
            => "edge-color", "Edge colour", Color, "The colour of those lines";
        /// A fold is a crease if the normal turns by more degrees than this. Default 30.
        crease_degrees: f32 = 30.0
            => "crease-angle", "Crease angle", Number::new("DEG", 1.0, 180.0).usually(5.0, 90.0),
            "The least fold that is a crease; 180 leaves only silhouettes";
        /// Cuts the objects with a plane, in every output and in their shadows.
        clip: Option<ClipPlane> = None
            => "clip", "Clip", Plane,
            "Cut away one side: x, y, z, -x, -y, -z or X,Y,Z. WHERE is a distance from the origin, or how much is kept, as in 50%";
        /// Whether the cut through a closed solid is covered with a face. Default on.
        caps: bool = true
            => "no-caps", "Caps", Switch(false), "Leave solids hollow where they are cut";
        /// The sRGB base colour of those faces.
        cap_color: [u8; 3] = [214, 96, 62]
            => "cap-color", "Cap colour", Color, "The colour of a cut through a solid";
        /// A factor on every size that is given in pixels: of points, lines, edges and markers. Set
        /// it for a picture that will be scaled down, or shown on a dense display. Default 1.
        pixel_ratio: f32 = 1.0;
    }
    Pipeline {
        /// Default 4× MSAA.
        antialiasing: Antialiasing = Antialiasing::Msaa4
            => "aa", "Anti-alias", ANTIALIASING, "Anti-aliasing";
        /// The most samples along a slanted texture, from 1, the default, to 16.
        anisotropy: u8 = 1
            => "anisotropy", "Anisotropy", Number::new("N", 1.0, 16.0),
            "The most samples along a slanted texture, from 1 to 16";
        /// Takes the place of every texture's own filter.
        texture_filter: Option<Filter> = None
            => "texture-filter", "Texture filter", FILTERS,
            "The filter between texels; auto takes the file's, or nearest for pixel art";
        /// Whether textures use their mipmaps. Default on.
        mipmaps: bool = true
            => "no-mipmaps", "Mipmaps", Switch(false), "Sample textures at full size only";
        /// Whether the backs of one-sided materials are left out. Default on.
        culling: bool = true
            => "no-culling", "Cull backs", Switch(false), "Draw the backs of one-sided surfaces too";
        /// Whether nearer surfaces hide further ones. Default on.
        depth_test: bool = true
            => "no-depth-test", "Depth test", Switch(false), "Let later surfaces cover nearer ones";
        /// Whether depth runs from 1 at the eye to 0 far away, which is far more precise. Default on.
        reverse_z: bool = true
            => "no-reverse-z", "Reverse-Z", Switch(false), "Use the classic, less precise depth range";
    }
}
