# An example of your own task: 30 questions on family relations, with made-up words for the relations.
# The model is small enough for two cores, and mostly guesses. See docs/prompts.md.
study: kinship
models: [smollm2-135m-instruct]

families:
  kinship:
    prompts: resources/kinship/prompts.csv
    concepts: [parent, child, sibling, spouse]
    meanings:
      parent: mother or father
      child: son or daughter
      sibling: brother or sister
      spouse: husband or wife
    namings: [clean, random-1, random-2, random-3]

decoding: {max_tokens: 200}
# This model writes little, so the windows lie on the prompt: its start, and then the question.
representations: {window: 60, timestamps: [80, 140], layers: [20]}
vectors: {select: all}
mention_states: {}
unembedding: {}

experiments:
  negative:
    probe: negative
    timestamp: 140
    window: [0, 140]
    layers: [20]
    outcomes: [margin]
