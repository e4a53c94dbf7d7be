# Tests all three criteria on an 8B reasoning model. `frr plan` forecasts one night on one 80 GB GPU.
# With three namings the study can find only large effects: `frr plan` says how large.
study: single-gpu
models: [qwen3-8b]

families:
  blocksworld:
    puzzles: 120
    held_out: 40
    namings: [clean, mystery-1, mystery-2, mystery-4]

shard_size: 40
decoding: {max_tokens: 16384}

# With this few traces, one window often lacks a concept, so each timestamp pools three.
representations: {pool: 3, timestamps: [2000, 4000, 7000], layers: [22]}
experiments:
  positive:
    probe: positive
    group: probes
    window: [1500, 2500]
    timestamp: 7000
    layers: [22]
    controls: [gaussian, shuffled]
    outcomes: [accuracy, margin]
  negative:
    probe: negative
    group: probes
    window: [2000, 4000]
    timestamp: 4000
    start_layer: 6
    layers: [17]
    outcomes: [accuracy, margin]
