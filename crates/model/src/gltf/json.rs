//! The fields of a glTF document that are read. An absent optional field takes glTF's default.

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A type that files spell more freely than serde would have it.
trait Field: Default {
    type Written: DeserializeOwned;

    fn from_written(written: Self::Written) -> Self;
}

/// Takes `null` for an absent field.
fn field<'de, D: Deserializer<'de>, T: Field>(from: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(from)?.map(T::from_written).unwrap_or_default())
}

/// An integer may be written as `3.0`. A negative one refers to nothing.
impl Field for usize {
    type Written = f64;

    fn from_written(number: f64) -> Self {
        if number < 0.0 { Self::MAX } else { number as Self }
    }
}

impl<T: Field> Field for Option<T> {
    type Written = T::Written;

    fn from_written(written: T::Written) -> Self {
        Some(T::from_written(written))
    }
}

impl<T: Field> Field for Vec<T> {
    type Written = Vec<T::Written>;

    fn from_written(written: Self::Written) -> Self {
        written.into_iter().map(T::from_written).collect()
    }
}

macro_rules! as_written {
    ($($type:ty),*) => {$(
        impl Field for $type {
            type Written = Self;

            fn from_written(written: Self) -> Self {
                written
            }
        }
    )*};
}

as_written!(bool, f32, String, IgnoredAny, Box<RawValue>);
as_written!([f32; 2], [f32; 3], [f32; 4], Box<[f32; 16]>);

/// Declares the document's objects, whose fields are all optional and in camel case.
macro_rules! objects {
    ($($name:ident { $($(#[$meta:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase")]
        pub(super) struct $name {
            $($(#[$meta])* #[serde(deserialize_with = "field")] pub $field: $type),*
        }
        as_written!($name, Box<$name>);
    )*};
}

objects! {
    Root {
        extensions_required: Vec<String>,
        extensions_used: Vec<String>,
        scene: usize,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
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
        extras: Option<Box<RawValue>>,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Option<Box<Instancing>>,
    }
    Instancing { attributes: InstanceAttributes }
    InstanceAttributes {
        #[serde(rename = "TRANSLATION")] translation: Option<usize>,
        #[serde(rename = "ROTATION")] rotation: Option<usize>,
        #[serde(rename = "SCALE")] scale: Option<usize>,
    }
    Skin { joints: Vec<usize>, inverse_bind_matrices: Option<usize> }
    Animation { channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: usize, target: ChannelTarget }
    ChannelTarget { node: Option<usize>, path: String }
    Keys { input: usize, output: usize, interpolation: String }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f32> }
    Primitive {
        attributes: Attributes,
        indices: Option<usize>,
        material: Option<usize>,
        mode: Option<usize>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Box<Draco>> }
    Draco { buffer_view: usize, attributes: Attributes }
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
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] glossy: Option<Box<Glossy>>,
    }
    Glossy {
        diffuse_factor: Option<[f32; 4]>,
        diffuse_texture: Option<Box<TextureUse>>,
        glossiness_factor: Option<f32>,
        specular_glossiness_texture: Option<IgnoredAny>,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32 }
    TextureUse {
        index: usize,
        tex_coord: usize,
        scale: Option<f32>,
        strength: Option<f32>,
        extensions: TextureUseExtensions,
    }
    TextureUseExtensions { #[serde(rename = "KHR_texture_transform")] transform: TextureTransform }
    TextureTransform { offset: [f32; 2], rotation: f32, scale: Option<[f32; 2]>, tex_coord: Option<usize> }
    Texture { source: Option<usize>, sampler: Option<usize>, extensions: TextureExtensions }
    TextureExtensions { #[serde(rename = "EXT_texture_webp")] webp: TextureSource }
    TextureSource { source: Option<usize> }
    Sampler { mag_filter: usize, wrap_s: usize, wrap_t: usize }
    Image { uri: Option<String>, buffer_view: Option<usize> }

    Accessor {
        buffer_view: Option<usize>,
        byte_offset: usize,
        component_type: usize,
        normalized: bool,
        count: usize,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Box<Sparse>>,
    }
    Sparse { count: usize, indices: SparseRun, values: SparseRun }
    SparseRun { buffer_view: usize, byte_offset: usize, component_type: usize }
    BufferView {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        extensions: ViewExtensions,
    }
    ViewExtensions {
        #[serde(rename = "KHR_meshopt_compression")] ratified: Option<Box<Meshopt>>,
        #[serde(rename = "EXT_meshopt_compression")] earlier: Option<Box<Meshopt>>,
    }
    Meshopt {
        buffer: usize,
        byte_offset: usize,
        byte_length: usize,
        byte_stride: usize,
        count: usize,
        mode: String,
        filter: String,
    }
    Buffer { uri: Option<String> }
}

/// The file that a URI names, unless it holds the data itself.
pub(super) fn outside(uri: &Option<String>) -> Option<&str> {
    uri.as_deref().filter(|uri| !uri.starts_with("data:"))
}

impl Root {
    /// Every primitive, after its mesh and its place within that.
    pub(super) fn primitives(&self) -> impl Iterator<Item = ((usize, usize), &Primitive)> {
        self.meshes.iter().enumerate().flat_map(|(index, mesh)| {
            mesh.primitives.iter().enumerate().map(move |(slot, it)| ((index, slot), it))
        })
    }
}

impl Node {
    /// Whether its extras have an `intended` that is not false, zero or empty.
    pub(super) fn is_intended(&self) -> bool {
        #[derive(Deserialize)]
        struct Extras<'a> {
            #[serde(borrow)]
            intended: &'a RawValue,
        }
        let extras = self.extras.as_deref().map(RawValue::get).filter(|it| it.starts_with('{'));
        extras.and_then(|text| serde_json::from_str(text).ok()).is_some_and(|it: Extras| {
            !["null", "false", "0", "0.0", "\"\"", "[]", "{}"].contains(&it.intended.get())
        })
    }
}

impl InstanceAttributes {
    pub(super) fn all(&self) -> [Option<usize>; 3] {
        [self.translation, self.rotation, self.scale]
    }
}

impl Mesh {
    pub(super) fn target_count(&self) -> usize {
        self.primitives.first().map_or(0, |primitive| primitive.targets.len())
    }
}

impl Attributes {
    pub(super) fn all(&self) -> [Option<usize>; 7] {
        [self.position, self.normal, self.uv, self.second_uv, self.color, self.joints, self.weights]
    }
}

impl Material {
    /// Base colour, metal and roughness, normals, emission and occlusion.
    pub(super) fn textures(&self) -> [Option<&TextureUse>; 5] {
        let pbr = &self.pbr_metallic_roughness;
        let [color, metal] = match &self.extensions.glossy {
            Some(glossy) => [&glossy.diffuse_texture, &None],
            None => [&pbr.base_color_texture, &pbr.metallic_roughness_texture],
        };
        [color, metal, &self.normal_texture, &self.emissive_texture, &self.occlusion_texture]
            .map(Option::as_deref)
    }
}

impl Texture {
    pub(super) fn image(&self) -> Option<usize> {
        self.extensions.webp.source.or(self.source)
    }
}

impl ViewExtensions {
    pub(super) fn meshopt(&self) -> Option<&Meshopt> {
        self.ratified.as_deref().or(self.earlier.as_deref())
    }
}
