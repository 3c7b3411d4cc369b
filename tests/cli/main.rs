//! Tests of the binary, in temporary repositories.

mod support;

mod audit;
mod browser;
mod compiler;
mod drift;
mod formats;
mod gate;
mod harnesses;
mod hook;
mod import;
mod install_script;
mod limits;
mod manual;
mod personas;
mod recipes;
mod repositories;
mod rules;
