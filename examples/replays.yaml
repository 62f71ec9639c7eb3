# Replays each recording of a folder with the checkout as it is. It needs no key, and costs nothing.
name: replays
tests:
  # From the folder of this file.
  - { type: replay, recording: ../tests/recordings }
arms:
  - concorde: working-tree
concurrency: 2
