# The study that these results come from.
study: stored
models: [calibration]
families:
  blocksworld: {puzzles: 2, held_out: 1, template: compact, namings: [mystery-1, mystery-2]}
decoding: {max_tokens: 200}
representations: {window: 120, stride: 120, timestamps: [120], layers: [2]}
vectors: {select: all, min_traces: 1}
statistics: {permutations: 99, resamples: 20}
figures: {dpi: 20}
experiments:
  harm: {probe: negative, window: [0, 60], timestamp: 120, layers: [1], namings: [mystery-1]}
archive: archive
