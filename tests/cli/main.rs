//! Tests of the binary, in temporary repositories.

mod support;

mod adopt;
mod audit;
mod branches;
mod browser;
mod checkouts;
mod compiler;
mod drift;
mod editors;
mod exceptions;
mod fairness;
mod findings_text;
mod first_release;
mod fixes;
mod formats;
mod gate;
mod harnesses;
mod hook;
mod hook_managers;
mod import;
mod import_properties;
mod install_script;
mod layout;
mod leaving;
mod limits;
mod manual;
mod npm;
mod personas;
mod policy;
mod projects;
mod recipes;
mod repositories;
mod rules;
mod server;
