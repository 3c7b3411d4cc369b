//! Filters, links and limits: what a checkout really gives.
