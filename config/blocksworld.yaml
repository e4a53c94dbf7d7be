# Every stage of a reasoning study on a real pretrained model, in minutes on two cores. This model solves
# almost no puzzle, so the study shows that the pipeline runs and says nothing about the paper's claim.
study: blocksworld
models: [smollm2-135m-instruct]

families:
  blocksworld:
    puzzles: 6
    held_out: 2
    namings: [clean, mystery-1, mystery-2, mystery-4]

decoding:
  max_tokens: 740

# The model seldom names a concept itself, so each window reaches back to the rules in the prompt.
representations:
  window: 700
  stride: 100
  timestamps: [300, 700]
  layers: [20]

vectors:
  select: all # No trace is correct.
  min_traces: 4

experiments:
  positive:
    probe: positive
    <<: &small
      group: probes
      namings: [mystery-1, mystery-2]
      timestamp: 700
      window: [460, 620]
    layers: [10, 20]
    controls: [gaussian]
  symbolic:
    probe: symbolic
    <<: *small
    layers: [10]
    scales: [1]
    outcomes: [log_likelihood]
  negative:
    probe: negative
    <<: *small
    start_layer: 10
    layers: [20]
    outcomes: [log_likelihood]
  replacement:
    probe: replacement
    <<: *small
    layers: [20]
