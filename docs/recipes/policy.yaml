# A starter policy for `persona-audit --policy FILE`. Keep it where the repositories that it
# governs can't change it. Adopting it refuses only what is new; the fleet report shows the rest.

core:
  reason: Starter policy

  # No repository can turn these rules down, exclude a path from them or accept their findings.
  rules:
    - approval-bypass # approving calls wholesale, or switching the sandbox off
    - hidden-text # instructions that a reviewer can't see
    - limit-ignored # a limit that only looks like one
    - secret-exposed # a credential in a server, a hook or a grant
    - remote-code # a download that is handed to an interpreter
    - endpoint-redirected # the model's traffic or key sent elsewhere
    - exposed-ci-agent # a CI agent with a free shell that outsiders can start

  # Denied to every actor, in each harness that a repository uses. A breach says which line to add.
  must_deny:
    - read .env
    - run git push --force*

  # Asked or denied, never allowed unasked. `git push *` takes in a bare `git push`.
  must_ask:
    - run git push *

  # Once the fleet report has shown which hooks and servers you run, list them to refuse any other.
  # approved_autoruns:
  #   - npx some-server@1.4.2
  #   - https://mcp.example.com/*

# A severity that is set here is the lowest that a repository can have, and it can't excuse the rule.
# rules:
#   implicit-all-tools: error

# The only exceptions to all of the above. Each holds in every repository that has the same finding.
# accepted:
#   - {fingerprint: 3f9c2a71d0b4, rule: approval-bypass, reason: Runs in a container, until: 2027-06-30}
