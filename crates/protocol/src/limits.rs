//! How much one world may hold.

/// Entities in a world.
pub const ENTITIES: usize = 20_000;
/// Joints in a world.
pub const JOINTS: usize = 20_000;
/// Operations in one edit.
pub const OPERATIONS: usize = 4_096;
/// Programs in a world, Figment behaviours included.
pub const PROGRAMS: usize = 256;
/// Asset entities in a world.
pub const ASSETS: usize = 256;
/// Light entities in a world.
pub const LIGHTS: usize = 64;
/// Vertices of all `mesh` and `line` entities together.
pub const VERTICES: usize = 1_200_000;
/// Triangle indices of all `mesh` entities together.
pub const INDICES: usize = 6 * VERTICES;
/// Instances of all entities together.
pub const INSTANCES: usize = 80_000;
/// Characters in a text entity.
pub const TEXT_CHARS: usize = 2_000;
/// Characters in a program's source.
pub const SOURCE_CHARS: usize = 64_000;
/// Characters of JSON in a program's state.
pub const STATE_CHARS: usize = 32_000;
/// Levels of objects and arrays in a program's state or parameters. It is half of what the parser
/// reads, which leaves room for whatever record or message holds them.
pub const STATE_DEPTH: usize = 64;
/// Operations in one step of a program.
pub const STEP_OPERATIONS: usize = OPERATIONS / 2;
/// Bytes of JSON in those operations together.
pub const STEP_BYTES: usize = 1_500 * STEP_OPERATIONS;
/// Lines that a program may log in one step.
pub const STEP_LOG_LINES: usize = 32;
/// Characters in one of those lines.
pub const LOG_LINE_CHARS: usize = 500;
/// Bytes of JSON in a tool result. A larger one is paged or written to a file.
pub const RESULT_BYTES: usize = 20_000;
