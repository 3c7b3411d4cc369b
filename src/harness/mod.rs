//! A folder for each harness, with the same parts: its dated `facts`, its formats for an `agent` and
//! its `settings`, the `access` that they give together, and its `writer`. Each reads as the harness
//! does, faults included. No code outside names a harness or one of its files.

mod autoruns;
mod brief;
pub mod carried;
mod claude_code;
mod codex;
mod contract;
mod cursor;
mod definition;
pub mod examples;
mod facts;
mod format;
mod gemini_cli;
mod guard;
mod ignore_file;
mod kiro;
mod limits;
mod offer;
mod opencode;
mod projects;
mod reading;
mod registry;
mod remark;
mod respelling;
mod roo_code;
mod settings;
mod tool;
mod vocabulary;
mod vscode_copilot;

pub use brief::{Brief, NOTICE};
pub use contract::{Edits, Harness, Project, SharedFormat};
pub use definition::{Definition, Keys};
pub use facts::Facts;
pub use format::{Component, Input, Kind, Place, Referred};
pub use guard::Guard;
pub use projects::Projects;
pub use reading::Reading;
pub use registry::{Claim, HARNESSES, claims, is_folder, named, targets, title};
pub use remark::{Remark, RemarkKind};
pub use settings::Settings;
pub use tool::Tool;
