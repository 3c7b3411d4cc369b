//! Tests of the binary, in temporary repositories.

mod support;

mod audit;
mod compiler;
mod drift;
mod gate;
mod harnesses;
mod import;
mod limits;
mod personas;
mod rules;
