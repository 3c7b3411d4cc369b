//! The engine: a snapshot becomes an inventory and its findings, and two snapshots what is new.

mod assessment;
mod changes;
mod claims;
mod engine;
mod gate;
mod inventory;
mod memo;
mod outputs;
mod pairing;
mod permissions;
mod personas;
mod policy;
mod scope;
mod spec;
#[cfg(test)]
mod tests;
mod work_tree;

pub use assessment::{Assessment, Holder, Unit};
pub use changes::Step;
pub use engine::{Engine, Focus};
pub use gate::{Verdict, View, Viewer, changes_to, lasting, staged};
pub use outputs::{OutputFile, Outputs};
pub use permissions::{Row, permissions};
pub use policy::Policy;
pub use scope::{Options, Scope, ScopeCache};
pub use spec::Spec;
pub use work_tree::{WorkTree, read_named};
