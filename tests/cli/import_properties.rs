//! `import` then `sync` keeps every word, key and scope, or leaves the agent alone.
