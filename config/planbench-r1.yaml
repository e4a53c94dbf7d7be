# Two small models read real DeepSeek-R1 traces, published by PlanBench (karthikv792/LLMs-Planning,
# MIT licence). docs/planbench-r1.md gives the results.
study: planbench-r1
models:
  - {name: smollm2-135m, reads: [r1]}
  - {name: smollm2-135m-instruct, reads: [r1, r1-separate]}

families:
  blocksworld:
    puzzles: 12
    namings: [clean, mystery-1, mystery-2, mystery-4, mystery-5]

imports:
  # The same traces in every naming, so only the words differ.
  r1: &r1
    # `root` can also be the path of this folder in a local clone.
    root: https://raw.githubusercontent.com/karthikv792/LLMs-Planning/b008bc4327112affd525035b9e82f93f54b9b3a3/llm_planning_analysis/results
    files:
      clean: blocksworld_3/deepseek-r1-api/task_1_plan_generation_zero_shot.json
      mystery-1: mystery_blocksworld_3/deepseek-r1-api/task_1_plan_generation_zero_shot.json
    rewrite_from: mystery-1
    separate_traces: false # Shows the effect of sharing traces.
  # Different traces in each naming, as when a model writes its own.
  r1-separate:
    <<: *r1
    separate_traces: true

decoding:
  max_tokens: 2200

representations:
  origin: response
  window: 500
  stride: 500
  timestamps: [500, 1000, 1500]
  layers: [20]
