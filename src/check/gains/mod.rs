//! The findings about a change itself: what it lets an actor do that the actor could not, and what
//! it takes out of our sight.

mod capabilities;
mod cause;
mod gain;
mod policy;
mod widenings;

pub use gain::{Gain, Gained, told_apart};
pub use policy::{governing, loosenings, weakened_core};

use super::access_changes::{AccessChange, Sides};
use crate::access::Direction;
use capabilities::{Gainers, declarations};

/// One finding for each capability gained, and one for each other cause, however many actors it reaches.
pub fn gains(sides: &Sides, changes: &[AccessChange]) -> Vec<Gain> {
    let gainers = Gainers::new(sides);
    let is_rise =
        |it: &&AccessChange| it.change.direction != Direction::Narrower && !it.is_whole_agent;
    let rises = changes.iter().filter(is_rise);
    let (of_capabilities, others): (Vec<_>, Vec<_>) = rises.partition(|rise| gainers.explain(rise));

    let mut all = gainers.findings(&of_capabilities);
    all.extend(declarations(sides));
    all.extend(widenings::findings(
        sides,
        others,
        &of_capabilities,
        gainers.units(),
    ));
    all
}
