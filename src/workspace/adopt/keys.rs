//! Carries an edit of an output's tools and other keys into the role.

use super::{Draft, Version};
use crate::{
    error::Result,
    harness::{Reading, Tool, carried},
    model::Capabilities,
};
use serde_json::json;

impl Draft<'_> {
    /// `theirs`, unless the role changed the same thing another way.
    fn pick<T: PartialEq>(&self, what: &str, base: T, ours: T, theirs: T) -> Result<Option<T>> {
        match (theirs == base || theirs == ours, ours == base) {
            (true, _) => Ok(None),
            (false, true) => Ok(Some(theirs)),
            (false, false) => Err(self
                .job
                .give_up(&format!("it and the role both changed {what}"))),
        }
    }

    pub(super) fn take_capabilities(
        &mut self,
        base: &Version,
        now: &Version,
        edited: &Reading,
        gained: Capabilities,
    ) -> Result<()> {
        let capabilities = (now.role.capabilities | gained)
            - (base.reading.capabilities() - edited.capabilities());
        if capabilities != now.role.capabilities {
            self.set(&["allowed_capabilities"], json!(capabilities))?;
            self.notes.pop();
            self.notes.push(format!(
                "allowed_capabilities (was {}; now {capabilities})",
                now.role.capabilities
            ));
        }
        let harness = self.job.file.harness;
        let [was, is, theirs] =
            [&base.reading, &now.reading, edited].map(|reading| harness.tools_to_keep(reading));
        for (index, key) in ["allowed_tools", "disallowed_tools"]
            .into_iter()
            .enumerate()
        {
            if let Some(tools) = self.pick("the tools", &was[index], &is[index], &theirs[index])? {
                self.set(&[key], json!(tools))?;
            } else if let Some(listed) = now
                .role
                .allowed_tools
                .as_ref()
                .filter(|_| index == 0 && capabilities != now.role.capabilities)
            {
                let kept = listed
                    .iter()
                    .map(|tool| tool.name.clone())
                    .filter(|name| (Tool::named(name).grants - capabilities).is_empty());
                let usual = Tool::usual()
                    .into_iter()
                    .filter(|tool| !(tool.grants & gained).is_empty())
                    .map(|tool| tool.name);
                self.set(&[key], json!(kept.chain(usual).collect::<Vec<_>>()))?;
            }
        }
        Ok(())
    }

    /// Whatever still differs becomes a key for this harness alone.
    pub(super) fn take_keys(
        &mut self,
        base: &Version,
        now: &Version,
        edited: &Reading,
    ) -> Result<()> {
        let harness = self.job.file.harness;
        let drafted = self.job.version(&self.text);
        let drafted = drafted.as_ref().unwrap_or(now);
        let [was, is, drafted, theirs] = [&base.reading, &now.reading, &drafted.reading, edited]
            .map(|reading| carried::keys(harness, reading));
        for (key, value) in carried::differences(&drafted, &theirs) {
            let [was, is, theirs] =
                [&was, &is, &theirs].map(|keys| keys.get(&key).map(ToString::to_string));
            if self.pick(&format!("`{key}`"), was, is, theirs)?.is_none() {
                continue;
            }
            let is_overridden = now
                .role
                .extra_keys(harness.id())
                .is_some_and(|keys| keys.entry(&key).is_some());
            match harness.facts().turn_key == Some(&key) && !is_overridden {
                true => self.set(&["max_turns"], value)?,
                false => self.set(&["harness", harness.id(), &key], value)?,
            }
        }
        Ok(())
    }
}
