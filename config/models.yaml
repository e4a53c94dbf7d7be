# The model registry. docs/configuration.md describes the keys. GPU counts assume 80 GB cards.
smollm2-135m-instruct: &smollm2
  source: HuggingFaceTB/SmolLM2-135M-Instruct
  revision: 12fd25f77366fa6b3b4b768ec3050bf629380bac
  layers: 30
  context: 8192
  gpus: 0
  cpus: 1
  memory_gb: 4
  tokens_per_second: 10
  load_minutes: 5
  billion_parameters: 0.135
  width: 576
  kv_width: 192

smollm2-135m:
  <<: *smollm2
  source: HuggingFaceTB/SmolLM2-135M
  revision: 93efa2f097d58c2a74874c7e644dbc9b0cee75a2
  chat: false
  stop: ["[PLAN END]", "[STATEMENT]"]

smollm2-360m:
  <<: *smollm2
  source: HuggingFaceTB/SmolLM2-360M
  revision: f8027fd0eaeea54caa13c31d31b9fdc459c38b49
  layers: 32
  chat: false
  stop: ["[PLAN END]", "[STATEMENT]"]
  cpu_dtype: fastest
  tokens_per_second: 20
  billion_parameters: 0.36
  width: 960
  kv_width: 320

smollm2-1.7b-instruct:
  <<: *smollm2
  source: HuggingFaceTB/SmolLM2-1.7B-Instruct
  revision: 31b70e2e869a7173562077fd711b654946d38674
  layers: 24
  cpu_dtype: fastest
  cpus: 2
  memory_gb: 12
  tokens_per_second: 8
  billion_parameters: 1.7
  width: 2048
  kv_width: 2048

smollm3-3b:
  source: HuggingFaceTB/SmolLM3-3B
  revision: fcdab600285a1a9288ed2b08a38e2499bb9cca79
  layers: 36
  context: 65536
  thinking_end: </think>
  sampling: {temperature: 0.6, top_p: 0.95}
  cpu_dtype: fastest
  gpus: 0
  cpus: 2
  memory_gb: 22
  tokens_per_second: 7
  load_minutes: 5
  billion_parameters: 3.08
  width: 2048
  kv_width: 512

qwen3-8b: &one_gpu
  source: Qwen/Qwen3-8B
  layers: 36
  context: 32768
  thinking_end: </think>
  sampling: {temperature: 0.6, top_p: 0.95, top_k: 20}
  memory_gb: 48
  tokens_per_second: 800
  load_minutes: 5
  billion_parameters: 8.2
  width: 4096
  kv_width: 1024

r1-distill-qwen-7b:
  <<: *one_gpu
  source: deepseek-ai/DeepSeek-R1-Distill-Qwen-7B
  layers: 28
  sampling: &r1_sampling {temperature: 0.6, top_p: 0.95}
  billion_parameters: 7.6
  width: 3584
  kv_width: 512

# The paper's models. `typical_tokens` is the length in the paper's Table 1 for naming 1, plus a prompt.
qwen2.5-32b-instruct: &qwen
  source: Qwen/Qwen2.5-32B-Instruct
  layers: 64
  context: 32768
  gpus: 4
  cpus: 16
  memory_gb: 160
  tokens_per_second: 400
  load_minutes: 25
  billion_parameters: 32.8
  width: 5120
  kv_width: 1024
  typical_tokens: 2200

qwen2.5-32b:
  <<: *qwen
  source: Qwen/Qwen2.5-32B
  chat: false
  stop: ["[PLAN END]", "[STATEMENT]"]
  typical_tokens: 2100

qwq-32b:
  <<: *qwen
  source: Qwen/QwQ-32B
  thinking_end: </think>
  typical_tokens: 16900

r1-distill-qwen-32b:
  <<: *qwen
  source: deepseek-ai/DeepSeek-R1-Distill-Qwen-32B
  thinking_end: </think>
  sampling: *r1_sampling
  typical_tokens: 9200

seed-oss-36b-instruct: &seed
  <<: *qwen
  source: ByteDance-Seed/Seed-OSS-36B-Instruct
  thinking_end: </seed:think>
  billion_parameters: 36.2
  typical_tokens: null

seed-oss-36b-base:
  <<: *seed
  source: ByteDance-Seed/Seed-OSS-36B-Base
  chat: false
  thinking_end: null
  stop: ["[PLAN END]", "[STATEMENT]"]

llama-3.3-70b-instruct: &llama
  <<: *qwen
  source: meta-llama/Llama-3.3-70B-Instruct # Gated: accept its licence and set HF_TOKEN.
  layers: 80
  memory_gb: 240
  tokens_per_second: 250
  load_minutes: 40
  billion_parameters: 70.6
  width: 8192
  typical_tokens: 1900

r1-distill-llama-70b:
  <<: *llama
  source: deepseek-ai/DeepSeek-R1-Distill-Llama-70B
  thinking_end: </think>
  sampling: *r1_sampling
  typical_tokens: 11400

# Nemotron needs `remote_code: true` in your study, and vLLM: its own code fails on transformers 5.
nemotron-49b:
  <<: *llama
  source: nvidia/Llama-3_3-Nemotron-Super-49B-v1
  system_prompt: detailed thinking on
  thinking_end: </think>
  billion_parameters: 49.9
  typical_tokens: 9900

gpt-4.1:
  endpoint: https://api.openai.com/v1
  source: gpt-4.1
  key_variable: OPENAI_API_KEY

# The calibration study's trained model and its untrained twin: see docs/calibration.md.
calibration: &tiny
  source: ./resources/calibration/trained
  layers: 4
  context: 384
  thinking_end: </think>
  dtype: float32
  gpus: 0
  cpus: 1
  memory_gb: 2
  tokens_per_second: 1000
  load_minutes: 5
  width: 96
  typical_tokens: 165

untrained:
  <<: *tiny
  source: ./resources/calibration/untrained

# The positive control and its decoys: see docs/validation.md.
rising: &control
  source: ./resources/controls/rising
  layers: 3
  context: 100
  chat: false
  thinking_end: </think>
  gpus: 0
  cpus: 1
  memory_gb: 2
  tokens_per_second: 500
  load_minutes: 2
  width: 96
decoy-drift: {<<: *control, source: ./resources/controls/decoy-drift}
decoy-short-memory: {<<: *control, source: ./resources/controls/decoy-short-memory}
decoy-place: {<<: *control, source: ./resources/controls/decoy-place}
decoy-no-cause: {<<: *control, source: ./resources/controls/decoy-no-cause}
