# Checks frr's measurements on a tiny model that solves the puzzles, and on its untrained twin. This
# is not evidence for the paper's claim: see docs/calibration.md.
study: calibration
models:
  - calibration
  - {name: untrained, reads: [calibration]}

families:
  blocksworld:
    puzzles: 120
    held_out: 60
    template: compact
    namings: [clean, mystery-1, mystery-2, mystery-4, mystery-5]

shard_size: 120
engine: {batch_size: 256, batch_tokens: 100000}
decoding: {max_tokens: 256}

representations:
  window: 105
  stride: 15
  timestamps: [105, 120]
  layers: [2]
  # The token before a mention is shared by all namings, and aligns even an untrained model.
  preceding_token: false

analysis:
  reference_timestamp: 105 # Later windows miss the predicates that only the puzzle's statement has.

experiments:
  positive:
    probe: positive
    <<: &statement
      group: probes
      namings: [mystery-1, mystery-2]
      kinds: [predicate]
      timestamp: 105
      window: [0, 48]
    layers: [1, 2]
    scales: [0.2, 0.667]
    vectors: [in_naming, cross_naming]
    controls: [gaussian, shuffled]
    puzzles: 12
  symbolic:
    probe: symbolic
    <<: *statement
    start_layer: 0
    layers: [0]
    scales: [1]
  symbolic_in_blocks:
    probe: symbolic
    <<: *statement
    layers: [1, 3]
    scales: [1]
    puzzles: 12
  negative:
    probe: negative
    <<: *statement
    start_layer: 0
    layers: [1, 3]
    noise_floor: true
  replacement:
    probe: replacement
    <<: *statement
    layers: [1, 2, 3]
    puzzles: 12
