//! Tests of the binary, in temporary repositories.

mod support;

mod rules;
