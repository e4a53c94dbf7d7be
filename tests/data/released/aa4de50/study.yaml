# aa4de50 ran this study to its end. Nothing in this folder may change.
study: released
models: [calibration]
families:
  words:
    prompts: prompts.csv
    puzzles: 3
    held_out: 1
    concepts: [clear, holding]
    meanings: {clear: free, holding: held}
    namings: [random-1, random-2]
decoding: {max_tokens: 120}
representations: {window: 100, stride: 100, timestamps: [100], layers: [2]}
rereading: {sentences: ["so {word}"]}
statistics: {permutations: 99, resamples: 20}
figures: {dpi: 20}
