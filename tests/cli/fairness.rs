//! Findings that an agent's owner would call fair, and the look-alikes that draw none.
