use optimesh::{indexcodec, vertexcodec};

use super::*;

/// A 2 × 1 rectangle from Google's encoder. Attribute 0 is a byte colour, and 1 the position.
const DRACO_RECTANGLE: &str = "445241434f02020101000000040201020000011fff0111ff011102000000ff00\
    000102020301000101000903000102010101000803011001100f01200300509191cc66343a800600000000ff0000\
    00010101000f03012001102b0110030014900800fe7f00400000000000ff3f000000000000000000000000000000\
    0000400e";

pub fn draco_file() -> Builder {
    let byte = |at| u8::from_str_radix(&DRACO_RECTANGLE[at..at + 2], 16).unwrap();
    let mut file = Builder::triangle();
    let view = file.view(&(0..DRACO_RECTANGLE.len()).step_by(2).map(byte).collect::<Vec<_>>());
    let draco = json!({"bufferView": view, "attributes": {"COLOR_0": 0, "POSITION": 1}});
    file.set(
        "",
        json!({"accessors": [
            {"componentType": 5126, "type": "VEC3", "count": 4},
            {"componentType": 5121, "type": "VEC3", "count": 4, "normalized": true},
            {"componentType": 5123, "type": "SCALAR", "count": 6},
        ]}),
    );
    file.set(
        PRIMITIVE,
        json!({
            "attributes": {"POSITION": 0, "COLOR_0": 1}, "indices": 2,
            "extensions": {"KHR_draco_mesh_compression": draco},
        }),
    );
    file
}

#[test]
fn draco_gives_faces_positions_and_normalized_colours() {
    let scene = draco_file().load();
    let primitive = &scene.primitives[0];
    assert_eq!(scene.triangle_count(), 2);
    assert!(scene.bounds.size().abs_diff_eq(DVec3::new(2.0, 1.0, 0.0), 1e-3));
    let corner = primitive.positions.iter().position(|p| p.abs_diff_eq(Vec3::Y, 1e-3)).unwrap();
    assert_eq!(primitive.colors[corner], [0.2, 0.2, 0.2, 1.0]);
}

pub fn meshopt_file() -> Builder {
    // The exponential filter: a mantissa of 0 or 2, times two to the power of -1.
    let words = TRIANGLE.map(|value| 0xFF00_0000 | (2.0 * value) as u32);
    let (mut positions, mut indices) = (vec![0; 999], vec![0; 999]);
    let length =
        vertexcodec::encode_vertex_buffer(&mut positions, bytemuck::cast_slice(&words), 3, 12);
    positions.truncate(length);
    let length = indexcodec::encode_index_buffer(&mut indices, &[0, 1, 2]);
    indices.truncate(length);

    let mut file = Builder::triangle();
    file.indices(&[0u16; 3]).push("buffers", json!({"byteLength": 99}));
    let layouts = [
        (
            positions,
            json!({"count": 3, "byteStride": 12, "mode": "ATTRIBUTES", "filter": "EXPONENTIAL"}),
        ),
        (indices, json!({"count": 3, "byteStride": 2, "mode": "TRIANGLES"})),
    ];
    for (index, (bytes, layout)) in layouts.into_iter().enumerate() {
        let (packed, view) = (file.view(&bytes), format!("/bufferViews/{index}"));
        let extensions = json!({"EXT_meshopt_compression": file.json["bufferViews"][packed]});
        file.set(&view, json!({"buffer": 1, "extensions": extensions}));
        file.set(&format!("{view}/extensions/EXT_meshopt_compression"), layout);
    }
    file
}

#[test]
fn meshopt_views_are_decoded_and_their_fallback_is_not_needed() {
    assert_eq!(corners(&meshopt_file().load()), [Vec3::ZERO, Vec3::X, Vec3::Y]);
}

/// One UASTC block of a solid colour, in a Zstandard frame that stores it raw.
pub fn ktx2_file() -> Builder {
    let header = [0u32, 1, 4, 4, 0, 0, 1, 1, 2, 104, 44, 0, 0, 0, 0, 0, 0];
    let level = [148u32, 0, 25, 0, 16, 0];
    let format =
        [44u32, 0, 40 << 16 | 2, 2 << 16 | 1 << 8 | 166, 0x0303, 16, 0, 127 << 16, 0, 0, u32::MAX];
    let words: Vec<_> = [&header[..], &level, &format].concat();
    let block = 0x17 | u128::from(u32::from_le_bytes([200, 100, 50, 255])) << 5;
    let frame = b"\x28\xB5\x2F\xFD\x20\x10\x81\0\0";
    let bytes =
        [b"\xABKTX 20\xBB\r\n\x1A\n", bytemuck::cast_slice(&words), frame, &block.to_le_bytes()]
            .concat();
    let mut file = Builder::triangle();
    file.texture(&bytes);
    file.painted()
        .set("", json!({"textures": [{"extensions": {"KHR_texture_basisu": {"source": 0}}}]}));
    file
}

#[test]
fn basis_and_webp_textures_are_decoded() {
    assert_eq!(ktx2_file().load().images[0].pixels().as_bytes(), [200, 100, 50].repeat(16));

    let mut file = Builder::triangle();
    file.texture(&png());
    file.texture(&encoded([1, 2, 3], ImageFormat::WebP));
    file.painted().set("/textures/0", json!({"extensions": {"EXT_texture_webp": {"source": 1}}}));
    assert_eq!(file.load().images[0].pixels().as_bytes()[..3], [1, 2, 3]);
}

#[test]
fn an_image_that_claims_more_than_its_length_can_hold_is_not_allocated() {
    let mut ktx2 = ktx2_file();
    // The top of the first level's inflated length, after the triangle's 36 bytes.
    ktx2.binary[36 + 102] = 0x7F;
    assert_says(&ktx2.load().warnings[0], "KTX2 data is damaged");

    let mut tga = encoded([0; 3], ImageFormat::Tga);
    tga[12..16].copy_from_slice(&[0, 64, 0, 64]);
    let mut file = Builder::triangle();
    file.texture(&tga);
    assert_says(&file.painted().load().warnings[0], "cannot hold 16384 × 16384");
}
