# Both hooks check every fleet, whole, on every commit: deleting a file can break a
# fleet, and pre-commit does not count a deleted file as a reason to run a hook.

- id: fleetgen
  name: fleetgen validate
  description: Check the staged fleets, with a fleetgen that pre-commit builds from source.
  language: golang
  entry: fleetgen validate --staged
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"

- id: fleetgen-system
  name: fleetgen validate
  description: Check the staged fleets, with the fleetgen on PATH.
  language: system
  entry: fleetgen validate --staged
  pass_filenames: false
  always_run: true
  stages: [pre-commit, pre-merge-commit, manual]
  minimum_pre_commit_version: "3.2.0"
