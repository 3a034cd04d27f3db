//! The fields of a glTF document that are read. An absent optional field takes glTF's default.

use serde::Deserialize;
use serde::de::IgnoredAny;

/// Declares the document's objects, whose fields are all optional and in camel case.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name { $($(#[$meta])* pub $field: $type),* }
    )*};
}

objects! {
    Root {
        extensions_required: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        skins: Vec<Skin>,
        meshes: Vec<Mesh>,
        materials: Vec<Material>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<BufferView>,
        buffers: Vec<Buffer>,
    }
    Scene { nodes: Vec<usize> }
    Node {
        name: Option<String>,
        children: Vec<usize>,
        matrix: Option<Box<[f32; 16]>>,
        translation: [f32; 3],
        rotation: Option<[f32; 4]>,
        scale: Option<[f32; 3]>,
        mesh: Option<usize>,
        skin: Option<usize>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
    }
    NodeExtensions { #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Instancing> }
    Instancing { attributes: InstanceAttributes }
    InstanceAttributes {
        #[serde(rename = "TRANSLATION")] translation: Option<usize>,
        #[serde(rename = "ROTATION")] rotation: Option<usize>,
        #[serde(rename = "SCALE")] scale: Option<usize>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<u32>,
        targets: Vec<Attributes>,
    }
    Attributes {
        #[serde(rename = "POSITION")] position: Option<usize>,
        #[serde(rename = "NORMAL")] normal: Option<usize>,
        #[serde(rename = "TEXCOORD_0")] uv: Option<usize>,
        #[serde(rename = "TEXCOORD_1")] second_uv: Option<usize>,
        #[serde(rename = "COLOR_0")] color: Option<usize>,
        #[serde(rename = "JOINTS_0")] joints: Option<usize>,
        #[serde(rename = "WEIGHTS_0")] weights: Option<usize>,
    }

    Material {
        pbr_metallic_roughness: Pbr,
        normal_texture: Option<Box<TextureUse>>,
        occlusion_texture: Option<Box<TextureUse>>,
        emissive_texture: Option<Box<TextureUse>>,
        emissive_factor: [f32; 3],
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Pbr {
        base_color_factor: Option<[f32; 4]>,
        base_color_texture: Option<Box<TextureUse>>,
        metallic_factor: Option<f32>,
        roughness_factor: Option<f32>,
        metallic_roughness_texture: Option<Box<TextureUse>>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<IgnoredAny>,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32 }
    TextureUse {
        index: usize,
        tex_coord: u32,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<u32> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "EXT_texture_webp")] webp: TextureSource }
    TextureSource { source: Option<usize> }
    Sampler { mag_filter: u32, wrap_s: u32, wrap_t: u32 }
    Image { uri: Option<String>, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: u32,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: SparseRun, values: SparseRun }
    SparseRun { buffer_view: usize, byte_offset: usize, component_type: u32 }
    BufferView { buffer: usize, byte_offset: usize, byte_length: usize, byte_stride: usize }
    Buffer { uri: Option<String> }
}
