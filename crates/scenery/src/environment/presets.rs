//! The eight presets. Colours are sRGB, and each light's is followed by its intensity.

use ngram_protocol::environment::Preset;

pub(super) struct Recipe {
    /// The middle and the edge.
    pub backdrop: [u32; 2],
    /// Key, fill and rim.
    pub lamps: [(u32, f64); 3],
    /// From above and from below.
    pub hemisphere: ([u32; 2], f64),
    pub ambient: f64,
    /// How strongly a neutral room shows in reflections, without which metal would be black.
    pub room: f64,
    pub exposure: f64,
}

pub(super) fn recipe(preset: Preset) -> Recipe {
    match preset {
        // A mid tone, and little ambient light: a model starts out white, and must show its form.
        Preset::Default => Recipe {
            backdrop: [0x9aa2b4, 0x7c8496],
            lamps: [(0xffffff, 1.8), (0xffe8d0, 0.6), (0xddeeff, 0.7)],
            hemisphere: ([0xf0f0ff, 0xd0c8c0], 0.5),
            ambient: 0.1,
            room: 0.4,
            exposure: 0.8,
        },
        Preset::Workshop => Recipe {
            backdrop: [0x2a2a30, 0x1a1a1e],
            lamps: [(0xffe0b0, 2.0), (0xffd090, 0.4), (0x88aacc, 0.3)],
            hemisphere: ([0x443322, 0x221100], 0.4),
            ambient: 0.2,
            room: 0.25,
            exposure: 0.9,
        },
        Preset::Cozy => Recipe {
            backdrop: [0x3d2b1e, 0x2a1c12],
            lamps: [(0xffcc88, 1.4), (0xff9944, 0.5), (0x884400, 0.2)],
            hemisphere: ([0xffddaa, 0x442200], 0.5),
            ambient: 0.3,
            room: 0.12,
            exposure: 0.85,
        },
        Preset::Nature => Recipe {
            backdrop: [0x88bb88, 0x668866],
            lamps: [(0xffffdd, 1.6), (0xaaddaa, 0.5), (0x88ccff, 0.4)],
            hemisphere: ([0x88bbff, 0x446622], 0.7),
            ambient: 0.4,
            room: 0.3,
            exposure: 1.0,
        },
        Preset::Space => Recipe {
            backdrop: [0x0a0a1a, 0x000008],
            lamps: [(0x6688ff, 1.0), (0x220044, 0.2), (0x4444ff, 0.5)],
            hemisphere: ([0x111133, 0x000000], 0.2),
            ambient: 0.1,
            room: 0.08,
            exposure: 0.7,
        },
        Preset::Party => Recipe {
            backdrop: [0x2a1040, 0x180828],
            lamps: [(0xff44ff, 1.8), (0x4488ff, 0.8), (0xff8844, 0.6)],
            hemisphere: ([0xff66cc, 0x4400aa], 0.6),
            ambient: 0.3,
            room: 0.1,
            exposure: 1.0,
        },
        Preset::Focus => Recipe {
            backdrop: [0x1e1e22, 0x141416],
            lamps: [(0xccddff, 1.5), (0xaabbdd, 0.3), (0x8899bb, 0.2)],
            hemisphere: ([0x334455, 0x111122], 0.3),
            ambient: 0.2,
            room: 0.2,
            exposure: 0.8,
        },
        Preset::Night => Recipe {
            backdrop: [0x0c0c14, 0x04040a],
            lamps: [(0x8888cc, 0.8), (0x334466, 0.2), (0x4444aa, 0.3)],
            hemisphere: ([0x222244, 0x000000], 0.15),
            ambient: 0.1,
            room: 0.08,
            exposure: 0.6,
        },
    }
}
