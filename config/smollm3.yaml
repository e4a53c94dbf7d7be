# The reference study: a small reasoning model on its own traces, sized for two CPU cores.
# docs/smollm3.md gives the reasons for this design, and what it found.
study: smollm3
models: [smollm3-3b]
archive: resources/smollm3

registry:
  smollm3-3b:
    # In place of the template's own instructions, which take 190 tokens more. The template deletes
    # "/think" from a system prompt, and the model skips its thinking if no tag is named.
    system_prompt: Think briefly after <think>, then give the answer.

families:
  blocksworld:
    # The model can solve one move. Two moves make it name all four actions.
    blocks: 3
    goal_facts: 1
    max_steps: 4
    puzzles: 16 # Four Latin squares of the four rules.
    held_out: 5
    template: zero-shot
    order: balanced
    namings: [clean, mystery-1, mystery-2, mystery-4, mystery-6, mystery-7, mystery-8]

decoding:
  max_tokens: 1400
  recommended: true

engine: {batch_namings: true, batch_size: 28, batch_tokens: 40000}

representations:
  unit: percent
  window: 55
  stride: 10
  timestamps: [45, 100]
  layers: [23]
  deepest_layer: 23 # The paper reads layer 40 of 64, which is 22.5 of 36 here.

rereading:
  # The other controls double the cost, and can only keep a rise from being supported. They are
  # added if the probe sentences rise, by an uncorrected 95% interval, for C1 or C2. They do, and the
  # stored study still lacks them.
  controls: [filler]

vectors:
  select: all # Too few traces are correct.

experiments:
  positive:
    probe: positive
    <<: &early
      group: probes
      namings: [mystery-1, mystery-2]
      kinds: [action]
      window: [100, 200]
      timestamp: 100
      outcomes: [log_likelihood]
    layers: [23]
    controls: [gaussian, shuffled]
  symbolic:
    probe: symbolic
    <<: *early
    layers: [23]
    scales: [1]
  negative:
    probe: negative
    <<: *early
    start_layer: 19
    layers: [23]
  replacement:
    probe: replacement
    <<: *early
    layers: [23]
    timestamp: 45 # Late in a clean trace, the actions that its plan does not need are seldom named.
    continuation_tokens: 48
  interchange:
    probe: interchange
    <<: *early
    layers: [23]
    outcomes: [interchange]
