# The paper's Figures 2 to 5 from the authors' published QwQ-32B traces, with no rollout.
# The data sets have not been opened: their names and columns come from the authors' scripts.
study: authors-traces
models:
  - {name: qwq-32b, reads: [authors]}
  - {name: qwen2.5-32b-instruct, reads: [authors]}
  - {name: qwen2.5-32b, reads: [authors]}

families:
  blocksworld:
    puzzles: 200 # As in the paper's Table 2.
    namings: [
      mystery-1, mystery-2, mystery-4, mystery-5, mystery-6, mystery-7, mystery-8, mystery-9,
      mystery-10, mystery-11, mystery-12, mystery-13, mystery-14, mystery-15,
    ]

imports:
  authors:
    root: hf://datasets/dmitriihook
    fields: {id: instance_id, prompt: query, answer: generation}
    thinking_end: </think>
    files:
      mystery-1: qwq-32b-planning-mystery-1-24k-greedy/train
      mystery-2: qwq-32b-planning-mystery-2-24k-greedy/train
      mystery-4: qwq-32b-planning-mystery-4-24k-greedy/train
      mystery-5: qwq-32b-planning-mystery-5-24k-greedy/train
      mystery-6: qwq-32b-planning-mystery-6-24k-greedy/train
      mystery-7: qwq-32b-planning-mystery-7-24k-greedy/train
      mystery-8: qwq-32b-planning-mystery-8-24k-greedy/train
      mystery-9: qwq-32b-planning-mystery-9-24k-greedy/train
      mystery-10: qwq-32b-planning-mystery-10-24k-greedy/train
      mystery-11: qwq-32b-planning-mystery-11-24k-greedy/train
      mystery-12: qwq-32b-planning-mystery-12-24k-greedy/train
      mystery-13: qwq-32b-planning-mystery-13-24k-greedy/train
      mystery-14: qwq-32b-planning-mystery-14-24k-greedy/train
      mystery-15: qwq-32b-planning-mystery-15-24k-greedy/train

rereading: null # The figures need none. Remove this line for a verdict on C1.
analysis: {reference_timestamp: 7000, pca_layers: [1, 10, 20, 30, 40, 60]}

paper:
  figure_2: &qwq {models: [qwq-32b]}
  figure_3: *qwq
  figure_4: *qwq
  figure_5: {}
