//! Hand edits on their way back into roles.
