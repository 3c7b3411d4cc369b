//! A folder for each harness, with the same parts: its dated `facts`, its formats for an `agent` and
//! its `settings`, those for its other `parts`, the `access` that they give together, and its `writer`.
//! Each reads as the harness does, faults included. No code outside names a harness or one of its files.

mod brief;
pub mod carried;
mod carrying;
mod ci;
mod claude_code;
mod codex;
mod contract;
mod cursor;
mod definition;
mod endpoints;
pub mod examples;
mod facts;
mod format;
mod gemini_cli;
mod guard;
mod hooks;
mod ignore_file;
mod input;
mod instructions;
mod kind;
mod kiro;
mod limits;
mod offer;
mod opencode;
mod part;
mod plugins;
mod projects;
mod reading;
mod registry;
mod remark;
mod respelling;
mod roo_code;
mod scripts;
mod servers;
mod settings;
mod skills;
mod tool;
mod unmodelled;
mod variables;
mod vocabulary;
mod vscode_copilot;

pub use brief::{Brief, NOTICE};
pub use ci::{Chance, Exposure};
pub use contract::{Edits, Harness, Project, SharedFormat};
pub use definition::{Definition, Keys};
pub use facts::Facts;
pub use format::{Component, Contents, Ownership, Shelf};
pub use guard::Guard;
pub use input::{Input, Place, Plugin, Referred};
pub use kind::Kind;
pub use part::Part;
pub use plugins::is_on_shelf;
pub use projects::Projects;
pub use reading::Reading;
pub use registry::{
    Claim, HARNESSES, claims, is_near_harness, kinds_in_folder, named, targets, title,
};
pub use remark::{Remark, RemarkKind, is_personal};
pub use settings::Settings;
pub use tool::Tool;
pub use unmodelled::{may_be_stray, states_grants, why_unmodelled};
pub use variables::variable_for;
pub use vocabulary::is_default_target;
