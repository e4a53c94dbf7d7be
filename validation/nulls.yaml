# Texts that say nothing about their words. `python -m validation.pretrained` writes and runs them.
study: nulls
models:
  - {name: smollm2-135m, families: [balanced, one-order]}
  - {name: reader, reads: [first-token, shared-texts]}
registry:
  reader: {source: HuggingFaceTB/SmolLM2-135M, layers: 30, context: 8192, chat: false, gpus: 0}

families:
  first-token: &nouns
    kind: prompts
    puzzles: 10
    concepts: [horse, lamp, river, bread]
    namings: &namings [clean, random-1, random-2, random-3, random-4, random-5]
  shared-texts: *nouns
  # A numbered list of four words, and then a record in which their colours are all random.
  balanced: &listed
    kind: lexicon
    template: lexicon-rules
    reliability: 0
    entries: 8
    puzzles: 12
    held_out: 0
    namings: *namings
  one-order: {<<: *listed, order: fixed}

imports:
  first-token: &shared
    family: first-token
    files: {clean: results/nulls/first-token.jsonl}
    rewrite_from: clean
    separate_traces: false
  shared-texts:
    <<: *shared
    family: shared-texts
    files: {clean: results/nulls/shared-texts.jsonl}

engine: {device: cpu, batch_namings: true}
decoding: {max_tokens: 100}
representations: {window: 40, stride: 20, timestamps: [20, 40], layers: [16], deepest_layer: 16}
rereading: {sentences: ["\nNext is {word}"], controls: [short_memory, placebo], memory: 8}
