//! How a report departs from the fixed structure.

use super::layout::{FIELDS, HEADING, Layout};
use crate::persona::remark::Remark;

const FIRST_FIELD_INDEX: usize = 2;
const SECTIONS: [&str; 3] = ["Status", "Output", "Metrics"];

pub(super) fn remarks(layout: &Layout) -> Vec<Remark> {
    let mut remarks = header_remarks(layout);
    remarks.extend(section_remarks(layout));
    remarks
}

fn header_remarks(layout: &Layout) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let heading = &layout.lines[0];
    if heading.text.trim() != HEADING {
        let message = "the report's heading is not the standard one";
        remarks.push(Remark::new(
            &heading.span(),
            "heading",
            message,
            format!("write `{HEADING}`"),
        ));
    }
    // One stray or missing line moves all the fields below it, and is one offence.
    let mut shifted = false;
    for (expected, name) in (FIRST_FIELD_INDEX..).zip(FIELDS) {
        let field = format!("`**{name}:**`");
        let (index, offence, message) = match layout.field(name) {
            None => (0, "missing", format!("the report has no {field} line")),
            Some((index, "")) => (index, "empty", format!("{field} has no value")),
            Some((index, _)) if index != expected && !shifted => {
                let message = format!("{field} is on line {} of the report", index + 1);
                (index, "misplaced", message)
            }
            Some(_) => continue,
        };
        shifted |= offence != "empty";
        let (span, line) = (layout.lines[index].span(), expected + 1);
        let help = format!("put {field} and its value on line {line}, counting the heading as 1");
        remarks.push(Remark::new(
            &span,
            format!("{offence} {name}"),
            message,
            help,
        ));
    }
    remarks
}

fn section_remarks(layout: &Layout) -> Vec<Remark> {
    let mut remarks = Vec::new();
    let mut add = |index: usize, subject: &str, message: &str, help: &str| {
        remarks.push(Remark::new(
            &layout.lines[index].span(),
            subject,
            message,
            help,
        ));
    };
    let order = "keep `### Status`, `### Output` and `### Metrics` in that order";
    for name in SECTIONS {
        if layout.heading(name).is_none() {
            let message = format!("the report has no `### {name}`");
            add(0, &format!("missing {name}"), &message, order);
        }
    }
    let [status, output, metrics] = SECTIONS.map(|name| layout.heading(name));
    if let Some((status, output)) = status.zip(output)
        && output < status
    {
        add(output, "order", "Output comes before Status", order);
    }
    if let Some(metrics) = metrics
        && let Some((late, _)) = layout.headings.iter().find(|(index, _)| *index > metrics)
    {
        let message = "Metrics is not the last section";
        let help = "move this section above `### Metrics`";
        add(*late, "metrics not last", message, help);
    }
    if let Some(status) = status
        && layout.status().is_none()
    {
        let help = "start the status with ✅, ⚠️ or ❌";
        add(status, "status icon", "the status has no icon", help);
    }
    remarks
}
