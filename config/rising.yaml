# The positive control and its decoys: tiny models whose true verdicts are known. `rising` meets all
# three criteria, and each decoy only seems to meet some. See docs/validation.md.
study: rising
seed: 1
models:
  - {name: rising, families: [steady]}
  - {name: decoy-no-cause, families: {steady: {namings: &six [clean, random-21, random-22, random-23, random-24, random-25, random-26]}}}
  - {name: decoy-drift, families: [hinted]}
  - {name: decoy-short-memory, families: [repeated]}
  - {name: decoy-place, families: [listed, listed-in-one-order]}

families:
  steady: &records
    kind: lexicon
    puzzles: 160
    held_out: 100
    namings: [
      clean, random-21, random-22, random-23, random-24, random-25, random-26, random-27, random-28,
      random-29, random-30, random-31, random-32, random-21.swapped,
    ]
  hinted: {<<: *records, drift: hints, namings: *six}
  repeated: {<<: *records, drift: repeats, namings: *six}
  listed: &listed {<<: *records, template: lexicon-rules, entries: 22, namings: *six}
  listed-in-one-order: {<<: *listed, order: fixed}

shard_size: 160
engine: {batch_namings: true, batch_size: 256, batch_tokens: 100000}
decoding: {max_tokens: 80}

# The evidence is in the prompt, so positions count from its start. An entry takes three tokens.
representations: {window: 15, stride: 12, timestamps: [16, 37, 73], layers: [2]}
rereading: {sentences: ["coin {word}", "gold ruby {word}"], filler: snow, memory: 12}
verdicts: {smallest_gain: 0.05}

experiments:
  positive: &positive
    <<: &whole_record {family: steady, group: probes, kinds: [action], window: [0, 73], timestamp: 73, layers: [2]}
    probe: positive
    controls: [gaussian, shuffled]
    outcomes: [accuracy, margin]
  negative: &negative {<<: *whole_record, probe: negative, outcomes: [accuracy, margin]}
  interchange: {<<: *whole_record, probe: interchange, puzzles: 20}
  positive-hinted: {<<: *positive, family: hinted, outcomes: [accuracy]}
  negative-hinted: {<<: *negative, family: hinted, outcomes: [accuracy]}
  positive-repeated: {<<: *positive, family: repeated, outcomes: [accuracy]}
  negative-repeated: {<<: *negative, family: repeated, outcomes: [accuracy]}
