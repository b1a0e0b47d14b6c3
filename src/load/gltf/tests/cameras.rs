use super::*;
use crate::camera::Camera;

fn clip_of(camera: Value, node: Value) -> Option<[f64; 2]> {
    let mut file = Builder::triangle();
    file.set("", json!({"cameras": [camera]})).set("/nodes/0", json!({"camera": 0}));
    let pose = file.set("/nodes/0", node).load().pose(None, &POOL).unwrap();
    Camera::from_viewpoint(&pose.cameras()[0]).unwrap().clip()
}

#[test]
fn a_camera_keeps_its_near_and_far_planes() {
    for (camera, clip) in [
        (json!({"perspective": {"yfov": 1, "znear": 2, "zfar": 9}}), Some([2.0, 9.0])),
        (json!({"perspective": {"yfov": 1, "znear": 2}}), Some([2.0, f64::INFINITY])),
        (json!({"orthographic": {"ymag": 1, "znear": 0, "zfar": 5}}), Some([0.0, 5.0])),
        (json!({"perspective": {"yfov": 1, "znear": 3, "zfar": 1}}), None),
    ] {
        assert_eq!(clip_of(camera, json!({})), clip);
    }
}

#[test]
fn a_camera_on_a_hidden_node_still_works() {
    let hidden = json!({"extensions": {"KHR_node_visibility": {"visible": false}}});
    assert!(clip_of(json!({"perspective": {"yfov": 1, "znear": 2}}), hidden).is_some());
}
