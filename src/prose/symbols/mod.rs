//! Tells commands, paths, URLs and tool names apart, in code spans and in running text.

mod commands;
mod lists;
mod shapes;

pub use commands::{is_command, is_script, may_be_command, only_reads};
pub use shapes::{code_shape, is_built_in_tool, program_shape, symbol_shape};
