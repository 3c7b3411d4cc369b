//! The trend chart's geometry, in percent of the drawing area, so that its text keeps its size at any width.

use crate::history::Month;
use serde::Serialize;

/// Labels that fit under a narrow chart.
const MOST_LABELS: usize = 5;

#[derive(Serialize)]
pub struct Chart<'a> {
    /// The share at the foot of the axis, which ends at 100.
    floor: usize,
    /// The count at the top of the bars' axis.
    ceiling: usize,
    bar_width: f64,
    points: Vec<Point<'a>>,
}

#[derive(Serialize)]
struct Point<'a> {
    month: &'a Month,
    x: f64,
    /// From the top. `None` in a month with no components.
    y: Option<f64>,
    introduced_height: f64,
    fixed_height: f64,
    has_label: bool,
}

impl<'a> Chart<'a> {
    /// `None` if there never was a component.
    pub fn new(months: &[&'a Month]) -> Option<Self> {
        let lowest = months
            .iter()
            .filter_map(|month| month.share.compliant_components_percent)
            .reduce(f64::min)?;
        let floor = [90, 80, 50]
            .into_iter()
            .find(|floor| lowest > *floor as f64)
            .unwrap_or(0);
        let ceiling = months
            .iter()
            .map(|month| month.introduced.max(month.fixed))
            .max()?
            .max(1);
        let step = 100.0 / months.len() as f64;
        let height = |number: usize| rounded(number as f64 * 100.0 / ceiling as f64);
        let points = months.iter().enumerate().map(|(index, month)| Point {
            month,
            x: rounded(step * (index as f64 + 0.5)),
            y: month
                .share
                .compliant_components_percent
                .map(|share| rounded((100.0 - share) * 100.0 / (100 - floor) as f64)),
            introduced_height: height(month.introduced),
            fixed_height: height(month.fixed),
            // Counted from the end, so the latest month always has one.
            has_label: (months.len() - 1 - index)
                .is_multiple_of(months.len().div_ceil(MOST_LABELS)),
        });
        Some(Self {
            floor,
            ceiling,
            bar_width: rounded((step * 0.32).min(4.0)),
            points: points.collect(),
        })
    }
}

fn rounded(percent: f64) -> f64 {
    (percent * 100.0).round() / 100.0
}
