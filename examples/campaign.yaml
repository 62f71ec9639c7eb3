# yaml-language-server: $schema=../schemas/campaign.schema.json
# In a copy, point that line at a file saved from `concorde-e2e campaign schema`, or remove it.
# Compares the checked-out commit of Concorde with its main branch. github-actions.yml runs it.
name: Is this change worse than main?

tests:
  - name: adopt requests
    type: workflow
    repository: psf/requests
    rev: v2.31.0

# The first arm is the baseline.
arms:
  - name: main
    concorde: origin/main
  - name: change
    concorde: HEAD

# With fewer than four, no difference can show.
repeats: 5
concurrency: 2

# The dollars are those of the sessions and of Concorde's workers together.
budget:
  dollars: 50
  seconds: 18000
