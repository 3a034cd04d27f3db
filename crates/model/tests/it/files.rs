//! Documents whose data is in other files, and names for content.

use std::sync::Arc;

use image::ImageFormat;
use ngram_model::{Cache, Digest, Gltf, Image, LoadError, Model, Shape};
use serde_json::{Value, json};

use crate::assert_bounds;
use crate::builder::{Glb, picture};

/// A textured triangle, in `mesh.bin` and `red%20paint.png`.
fn document() -> Value {
    let mut glb = Glb::triangle();
    glb.texture(&[]);
    glb.json["buffers"] = json!([{"uri": "mesh.bin"}, {"uri": "unused.bin"}]);
    glb.json["images"] = json!([{"uri": "red%20paint.png"}, {"uri": "unused.png"}]);
    glb.json
}

/// The model, and the files that it took.
fn load(document: &Value, cache: &Cache, lost: &str) -> (Result<Model, LoadError>, Vec<String>) {
    let (mesh, png) = (Glb::triangle().binary, picture(ImageFormat::Png));
    let mut gltf = Gltf::parse(document.to_string()).unwrap();
    gltf.reuse(cache);
    let wanted = gltf.wanted();
    let model = gltf.load(|name| {
        assert!(wanted.iter().any(|it| it == name));
        (name != lost).then(|| if name.ends_with(".bin") { &mesh[..] } else { &png[..] })
    });
    (model, wanted)
}

fn image(model: &Model) -> &Arc<Image> {
    &model.parts()[0].material.textures().next().unwrap().image
}

#[test]
fn a_revision_reuses_what_is_still_in_use_and_asks_for_the_rest() {
    let (cache, mut document) = (Cache::default(), document());
    let (first, wanted) = load(&document, &cache, "");
    assert_eq!(wanted, ["mesh.bin", "red%20paint.png"]);

    document["nodes"][0]["translation"] = json!([5, 0, 0]);
    document["accessors"].as_array_mut().unwrap().insert(0, json!({}));
    document["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = json!(1);
    let (moved, wanted) = load(&document, &cache, "");
    let (first, moved) = (first.unwrap(), moved.unwrap());
    assert!(wanted.is_empty() && Arc::ptr_eq(image(&first), image(&moved)));
    assert!(Arc::ptr_eq(&first.parts()[0].mesh, &moved.parts()[0].mesh));
    assert_bounds(moved.bounds(), [5.0, 0.0, 0.0], [6.0, 1.0, 0.0]);

    document["buffers"][0]["uri"] = json!("edited.bin");
    assert_eq!(load(&document, &cache, "").1, ["edited.bin"]);
    drop((first, moved));
    assert_eq!(load(&document, &cache, "").1.len(), 2);
}

#[test]
fn a_lost_buffer_is_an_error_and_a_lost_image_a_warning() {
    let without = |name| load(&document(), &Cache::default(), name).0;
    assert_eq!(without("mesh.bin").unwrap_err(), LoadError::MissingFile("mesh.bin".into()));
    assert_eq!(
        without("red%20paint.png").unwrap().warnings(),
        ["image 0 is left out: the file \"red%20paint.png\" is missing"]
    );
}

#[test]
fn an_image_gives_back_its_own_file_or_else_a_png() {
    let jpeg = picture(ImageFormat::Jpeg);
    let decoded = Image::decode(&jpeg).unwrap();
    assert_eq!((&*decoded.file(), decoded.media_type()), (&jpeg[..], "image/jpeg"));
    let [wide, tall] = [(2, 1), (1, 2)].map(|(x, y)| Image::from_rgba(x, y, vec![7; 8]).unwrap());
    assert_eq!(image::load_from_memory(&wide.file()).unwrap().into_bytes(), [7; 8]);
    assert_ne!(wide.digest(), tall.digest());
}

#[test]
fn a_digest_follows_content_and_survives_being_written() {
    let [one, two] = [(); 2].map(|()| Glb::triangle().load().unwrap().parts()[0].mesh.digest());
    assert!(one == two && one != Shape::Plane.mesh().digest());
    assert_eq!(one.to_string().parse(), Ok(one));
    assert!("../one".parse::<Digest>().is_err());
    assert!(Digest::of(b"").to_string().starts_with("af1349b9f5f9a1a6"));
}
