/// A harness's id.
pub type Target = &'static str;
