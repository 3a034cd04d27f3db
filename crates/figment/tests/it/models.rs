use std::{collections::HashMap, io::Cursor};

use ngram_figment::LooseModel;
use ngram_model::Model;

use super::*;

#[test]
fn a_document_with_its_buffers_and_pictures_becomes_one_glb() {
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::new(3, 2).write_to(&mut png, image::ImageFormat::Png).unwrap();
    let document = json!({
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"mode": 0, "attributes": {"POSITION": 0}, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}],
        "textures": [{"source": 0}],
        "images": [{"uri": "skin.png"}],
        "accessors": [{"bufferView": 0, "type": "VEC3", "componentType": 5121, "count": 1}],
        "bufferViews": [{"buffer": 2, "byteOffset": 1, "byteLength": 3}],
        "buffers": [{"byteLength": 8}, {"uri": "data:;base64,AAAAAAA="}, {"uri": "point.bin"}],
    });
    let loose = LooseModel::parse(format!("\u{feff}{document}").as_bytes()).unwrap();
    assert_eq!(Vec::from_iter(loose.names()), ["point.bin", "skin.png"]);
    assert!(loose.clone().into_glb(&HashMap::new()).unwrap_err().to_string().contains("point.bin"));

    let files = [("point.bin".into(), vec![9, 1, 2, 3]), ("skin.png".into(), png.into_inner())];
    let glb = loose.into_glb(&files.into()).unwrap();
    let model = Model::from_glb(&glb).unwrap();
    let part = &model.parts()[0];
    assert_eq!(part.mesh.bounds().max.to_array(), [1.0, 2.0, 3.0]);
    assert_eq!(Vec::from_iter(part.material.textures().map(|it| it.image.width())), [3]);
    assert!(String::from_utf8_lossy(&glb).contains(r#""mimeType":"image/png""#));
    assert!(LooseModel::parse(&glb).is_none());
}
