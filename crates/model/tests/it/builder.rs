//! Writes small GLB files.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, RgbaImage};
use ngram_model::{LoadError, Model};
use serde_json::{Value, json};

#[derive(Clone, Debug)]
pub(crate) struct Glb {
    pub json: Value,
    pub binary: Vec<u8>,
}

impl Glb {
    /// One node with one triangle, which spans (0, 0, 0) to (1, 1, 0).
    pub(crate) fn triangle() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "buffers": [{}], "bufferViews": [], "accessors": [],
        });
        let mut glb = Self { json, binary: Vec::new() };
        glb.floats("VEC3", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        glb
    }

    pub(crate) fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub(crate) fn push(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    pub(crate) fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len()});
        self.binary.extend(bytes);
        self.push("bufferViews", view)
    }

    pub(crate) fn floats<const N: usize>(&mut self, shape: &str, elements: &[[f32; N]]) -> usize {
        let bytes: Vec<_> = elements.as_flattened().iter().flat_map(|f| f.to_le_bytes()).collect();
        self.accessor(shape, 5126, elements.len(), &bytes)
    }

    pub(crate) fn bytes<const N: usize>(&mut self, shape: &str, elements: &[[u8; N]]) -> usize {
        self.accessor(shape, 5121, elements.len(), elements.as_flattened())
    }

    /// An accessor of zeros, which takes no room in the file.
    pub(crate) fn zeros(&mut self, count: usize) -> usize {
        self.push("accessors", json!({"type": "VEC3", "componentType": 5126, "count": count}))
    }

    fn accessor(&mut self, shape: &str, component: u32, count: usize, bytes: &[u8]) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "type": shape, "componentType": component, "count": count}),
        )
    }

    /// Gives the triangle a material whose base colour is the encoded image.
    pub(crate) fn texture(&mut self, image: &[u8]) {
        self.json["images"] = json!([{"bufferView": self.view(image)}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] =
            json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = json!(0);
    }

    /// Makes node 1 a joint that stands at (0, 5, 0), and binds the triangle to it at (0, 2, 0).
    pub(crate) fn skin(&mut self) {
        let unbind = ngram_model::glam::Mat4::from_translation([0.0, -2.0, 0.0].into());
        let unbind = self.floats("MAT4", &[unbind.to_cols_array()]);
        self.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": unbind}]);
        self.json["scenes"][0]["nodes"] = json!([0, 1]);
        self.json["nodes"] =
            json!([{"mesh": 0, "skin": 0, "translation": [9, 9, 9]}, {"translation": [0, 5, 0]}]);
        self.primitive()["attributes"]["JOINTS_0"] = self.bytes("VEC4", &[[0; 4]; 3]).into();
        self.primitive()["attributes"]["WEIGHTS_0"] =
            self.floats("VEC4", &[[1.0, 0.0, 0.0, 0.0]; 3]).into();
    }

    /// Replaces the animation with one track, whose keys are at 0 and 2 seconds.
    pub(crate) fn animate(&mut self, node: usize, path: &str, interpolation: &str, values: usize) {
        let times = self.floats("SCALAR", &[[0.0], [2.0]]);
        self.json["animations"] = json!([{
            "channels": [{"sampler": 0, "target": {"node": node, "path": path}}],
            "samplers": [{"input": times, "output": values, "interpolation": interpolation}],
        }]);
    }

    pub(crate) fn instance(&mut self, translations: usize) {
        self.json["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": translations}}});
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let json = self.json.to_string().into_bytes();
        let length = |bytes: usize| (bytes as u32).to_le_bytes();
        let total = length(28 + json.len() + self.binary.len());
        let (json_length, binary_length) = (length(json.len()), length(self.binary.len()));
        [
            &b"glTF\x02\0\0\0"[..],
            &total,
            &json_length,
            b"JSON",
            &json,
            &binary_length,
            b"BIN\0",
            &self.binary,
        ]
        .concat()
    }

    pub(crate) fn load(&self) -> Result<Model, LoadError> {
        Model::from_glb(&self.to_bytes())
    }
}

/// A red picture, twice as wide as it is high.
pub(crate) fn picture(format: ImageFormat) -> Vec<u8> {
    let image =
        DynamicImage::from(RgbaImage::from_pixel(8, 4, [255, 0, 0, 255].into())).into_rgb8();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}
