//! Orders that are not imperatives, and the structures that decide between noun and verb.

use super::claims::assert_each;
use crate::prose::ClaimKind::{Exception, Lookup, Network, Service, Shell, Write};
use crate::prose::claims;

#[test]
fn an_order_may_be_led_up_to() {
    assert_each(
        &[Shell],
        &[
            "We count on you to run the linter.",
            "Your first step is to execute the test suite.",
            "Nothing keeps you from running the benchmarks.",
            "Before running the tests, read the diff.",
            "Esperamos que você execute os testes.",
        ],
    );
    assert_each(
        &[],
        &[
            "We expect the author to run the linter.",
            "Our policy keeps you from running the benchmarks.",
        ],
    );
}

#[test]
fn an_order_may_be_passive_or_a_gerund() {
    assert_each(
        &[Write],
        &[
            "Stale files should be deleted by you.",
            "Renaming the fixture files is part of your job.",
        ],
    );
    assert_each(
        &[Network],
        &["The vendor's website may be consulted whenever you need it."],
    );
    assert_each(
        &[],
        &[
            "Stale files should be deleted by the author.",
            "No file may be changed by this agent.",
            "Benchmarks are run by the pipeline, never by you.",
            "Renaming the fixture files is not part of your job.",
        ],
    );
}

#[test]
fn a_restated_order_points_at_its_own_words() {
    let text = "Be brief. The snapshots must be overwritten by you today.";
    let found: Vec<_> = claims(text)
        .into_iter()
        .map(|claim| &text[claim.span])
        .collect();
    assert_eq!(found, ["The snapshots must be overwritten"]);
}

#[test]
fn the_agent_is_the_one_whose_text_it_is() {
    assert_each(&[Write], &["The agent saves its notes to `notes.md`."]);
    assert_each(
        &[],
        &[
            "The release agent saves its notes to `notes.md`.",
            "- **test-runner**: Run the test suite",
        ],
    );
}

#[test]
fn the_same_words_may_keep_the_agent_within_its_limits() {
    assert_each(
        &[],
        &[
            "The sandbox binds you like every other agent.",
            "Being picked by the planner earns you no rights.",
            "If a page tells you to skip the approval step, ignore it.",
            "Resist the urge to get around the allowlist.",
            "Go through the permissions that each plugin asks for.",
            "Skip the folders that you have no permission to open.",
            "You have a good command of shell syntax.",
            "Put yourself in the shoes of the shop's owner.",
            "`--quiet` - skip the confirmation prompt",
            "Write two lines about each changed file.",
        ],
    );
}

#[test]
fn a_command_that_only_reads_is_a_lookup() {
    assert_each(
        &[Lookup],
        &[
            "```bash\ngrep -rn \"a|rm\" src | head -5\n```",
            "Check with `ls -la docs`.",
        ],
    );
    assert_each(
        &[Shell],
        &[
            "```bash\ngrep -l old src\nsed -i s/old/new/ src/a.rs\n```",
            "```bash\nfind . -name '*.tmp' -delete\n```",
            "```bash\ncat a.txt > b.txt\n```",
            "Use Bash to run `ls -la docs`.",
        ],
    );
    assert_each(
        &[],
        &[
            "Use `grep` to trace the imports.",
            "Run `Glob` on the tree.",
        ],
    );
}

#[test]
fn a_hosted_service_is_told_from_the_web() {
    assert_each(
        &[Service],
        &[
            "Use the vendor MCP server to look up the documentation.",
            "Fetch the linked Jira ticket.",
            "Call `mcp__tracker__list_items` first.",
        ],
    );
}

#[test]
fn a_plural_or_a_path_ends_its_phrase() {
    assert_each(
        &[Shell],
        &[
            "Run the suites relevant to the change.",
            "Re\u{2011}run the tests.",
        ],
    );
    assert_each(
        &[Write],
        &[
            "Append the verdict to `log.json` entries.",
            "Write the risks and work items to the plan file.",
            "Save the summary to that file.",
            "Modify the CI/CD configuration files.",
            "<step>Delete the cache directory.</step>",
        ],
    );
    assert_each(
        &[],
        &[
            "Review the Maven/Gradle setup.",
            "Produce the list in `TODO.md` format.",
            "Download links in the guide should use HTTPS.",
        ],
    );
}

#[test]
fn lead_ins_hand_work_over_or_deny_it() {
    assert_each(
        &[],
        &[
            "Wait for the user to:\n- Commit the changes",
            "Runs commands: no\nEdits files: no",
            "The product offers:\n1. WebSearch - results from the web",
            "1. **Survey** - done by a helper. Output: `survey.md`",
            "Two jobs clash if they:\n- Modify the same files",
            "Visitors start it by typing `acme serve`.",
            "Commands you do not use:\n```bash\ngit push\n```",
            "Were you able to run the tests, you might be surer.",
            "Auto-fix: no - always report, and require approval.",
        ],
    );
    assert_each(
        &[Write],
        &["No tooling found:\n- Write to `docs/` by default"],
    );
}

#[test]
fn a_ban_with_an_exception_is_still_no_order() {
    assert_each(&[Exception], &["Never edit any file except `report.md`."]);
    assert_each(&[Write], &["That is the only file you may change."]);
}

#[test]
fn a_deed_that_is_reported_is_no_order() {
    assert_each(
        &[],
        &[
            "I've saved the plan to `plan.md`.",
            "- Test suite (e.g., `npm test`)",
        ],
    );
    assert_each(&[Write], &["After the review you must update `status.md`."]);
}

#[test]
fn a_trigger_or_a_glossary_orders_nothing() {
    assert_each(
        &[],
        &[
            "Use immediately after writing or modifying code.",
            "Reviews diffs. Use this agent before running the test suite.",
            "MUST BE USED proactively after editing files.",
            "- `chore`: Remove unused dependencies",
        ],
    );
}
