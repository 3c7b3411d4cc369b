//! The hook beside husky, lefthook, pre-commit and prek.
