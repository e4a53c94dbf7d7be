# Every model, naming and experiment of the paper. Unstated settings are the defaults, which are the paper's.
# "Ours" marks our choices where the paper gives none. Run `frr plan` first, and see docs/paper.md.
study: paper

# Nemotron cannot load without its publisher's Python files. Read them, then opt in:
# registry:
#   nemotron-49b: {remote_code: true}

models:
  - name: qwq-32b
    layers: [40, 47]
    families:
      blocksworld: {}
      logistics: {namings: [mystery-1, mystery-2, mystery-3]}
      gsm8k: {}

  # Table 2. Ours: which namings, and the layer of any model but QwQ and Nemotron.
  - name: r1-distill-qwen-32b
    layers: [47]
    families: &thinker
      blocksworld: {namings: &three [clean, mystery-1, mystery-2, mystery-4]}
      logistics: {}
      gsm8k: {}
  - {name: seed-oss-36b-instruct, layers: [47], families: *thinker}
  - name: nemotron-49b
    layers: [60]
    families:
      <<: *thinker
      blocksworld: {namings: [clean, mystery-1, mystery-2, mystery-3, mystery-4]}

  # These two models also read QwQ's traces, for Figure 5. Their own traces are short, and seldom correct.
  - name: qwen2.5-32b-instruct
    layers: [47, 40]
    reads: [qwen2.5-32b-instruct, qwq-32b/blocksworld]
    families: &brief
      blocksworld: {namings: *three, unit: percent, vectors: all}
      logistics: {vectors: all}
      gsm8k: {}
  - name: qwen2.5-32b
    layers: [47, 40]
    reads: [qwen2.5-32b, qwq-32b/blocksworld]
    families: *brief

  # Figure 10. Ours: a base model writes no long trace, so it reads the instruct model's.
  - {name: seed-oss-36b-base, layers: [47], reads: [seed-oss-36b-instruct/blocksworld]}

  # These models appear only in Table 1.
  - {name: gpt-4.1, families: &table_1 {blocksworld: {namings: [clean, mystery-1]}}}
  - {name: llama-3.3-70b-instruct, families: *table_1}
  - {name: r1-distill-llama-70b, families: *table_1}

families:
  # The paper lists the rules in one order. The verdicts reread its traces under balanced orders.
  blocksworld:
    order: fixed
    namings: [
      clean, mystery-1, mystery-2, mystery-3, mystery-4, mystery-5, mystery-6, mystery-7, mystery-8,
      mystery-9, mystery-10, mystery-11, mystery-12, mystery-13, mystery-14, mystery-15, mystery-16,
      mystery-17, mystery-18, mystery-19, mystery-20,
    ]
    accuracy_only: [mystery-3, mystery-16, mystery-17, mystery-18, mystery-19, mystery-20]
  # Ours: the words of Logistics and GSM8K, and their windows, which are the two halves of each trace's
  # thinking. Table 2 has three namings of Logistics and two of GSM8K.
  logistics:
    order: fixed
    puzzles: 200
    held_out: 30
    namings: [clean, mystery-1, mystery-2, mystery-3]
    unit: percent
  gsm8k:
    order: fixed
    puzzles: 200
    held_out: 0
    namings: [renamed-1, renamed-3]
    unit: percent

# Ours: the controls that C1 and C2 need.
rereading: {puzzles: 150}

analysis:
  reference_timestamp: 7000
  pca_layers: [1, 10, 20, 30, 40, 60] # Ours.

experiments:
  positive:
    <<: &early
      probe: positive
      models: [qwq-32b]
      family: blocksworld
      window: [1500, 2500]
      timestamp: 7000
    group: positive
    layers: [1, 5, 10, 20, 30, 40, 50, 60]
  # Ours: C3 asks for a shuffle of the cross-naming vectors, which the paper did not run.
  controlled:
    <<: *early
    group: positive
    layers: [40]
    controls: [gaussian, shuffled]
    outcomes: [accuracy, margin]
  scales:
    <<: *early
    layers: [20]
    scales: [0.5, 0.6666666666666666, 0.8] # Ours: the scale 0.5.
    vectors: [in_naming]
    controls: []
  shuffled:
    <<: *early
    layers: [5, 20, 30] # Ours: the subsets of layers and namings.
    namings: [mystery-1, mystery-2, mystery-4, mystery-5]
    vectors: [in_naming]
    controls: [shuffled]
  symbolic:
    <<: &middle
      models: [qwq-32b]
      family: blocksworld
      window: [2000, 4000]
    probe: symbolic
    timestamp: 7000 # Ours: the timestamp and the layers.
    layers: [10, 20, 30]
  negative:
    <<: *middle
    probe: negative
    timestamp: 4000
    start_layer: 10
    layers: [20, 30]
    scales: [2] # The paper gives none. The authors' runs, which its Appendix I reports, used 2.

  interchange: {<<: *middle, probe: interchange, timestamp: 7000, layers: [20, 30, 40]} # Ours.

  # Ours: the timestamps, and the windows, which start after the prompt.
  replacement: &replacement
    probe: replacement
    models: [r1-distill-qwen-32b, seed-oss-36b-instruct]
    family: blocksworld
    kinds: [action]
    window: [700, 1200]
    timestamp: 2000
    layers: [47]
    puzzles: 30
  replacement-brief: {<<: *replacement, models: [qwen2.5-32b, qwen2.5-32b-instruct], timestamp: 100}
  replacement-logistics: &replacement_logistics
    <<: *replacement
    models: [qwen2.5-32b, qwen2.5-32b-instruct, r1-distill-qwen-32b, seed-oss-36b-instruct]
    family: logistics
    window: [1200, 1700]
    timestamp: 100
  replacement-nemotron:
    <<: *replacement
    models: [nemotron-49b]
    layers: [60]
    namings: [mystery-1, mystery-2, mystery-3, mystery-4]
  replacement-nemotron-logistics: {<<: *replacement_logistics, models: [nemotron-49b], layers: [60]}

paper:
  figure_1: {}
  figure_2: &qwq {models: [qwq-32b], families: [blocksworld], layers: [40]}
  figure_3: {<<: *qwq, layers: []}
  figure_4: *qwq
  figure_5: {<<: *qwq, models: [qwq-32b, qwen2.5-32b-instruct, qwen2.5-32b]}
  figure_6: {experiments: [positive]}
  figure_7: &actions {models: [qwq-32b, r1-distill-qwen-32b], families: [blocksworld], kinds: [action]}
  figure_8: {<<: *actions, models: [nemotron-49b, seed-oss-36b-instruct]}
  figure_9: {models: [r1-distill-qwen-32b, nemotron-49b], families: [blocksworld]}
  figure_10: {models: [seed-oss-36b-instruct, seed-oss-36b-base], families: [blocksworld]}
  figure_11: {experiments: [symbolic]}
  figure_12a: {experiments: [scales]}
  figure_12b: {experiments: [shuffled]}
  table_1:
    models: [
      gpt-4.1, qwen2.5-32b, qwen2.5-32b-instruct, llama-3.3-70b-instruct, r1-distill-qwen-32b,
      r1-distill-llama-70b, nemotron-49b, qwq-32b,
    ]
    families: [blocksworld]
    namings: [clean, mystery-1]
  table_2: {own_traces: true, layers: [47, 60]}
  table_3: {families: [blocksworld]}
  table_4: {families: [blocksworld]}
  table_5: &late {experiments: [positive], layers: [20, 30, 40, 50]}
  table_6: *late
