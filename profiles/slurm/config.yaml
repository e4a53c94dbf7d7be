# For `frr submit` and `snakemake --profile slurm`.

# ---- Your site: uncomment and fill in. Without them, the cluster's defaults apply. ----
default-resources:
  # slurm_account: my-account
  # slurm_partition: cpu # For jobs that load no model.
  # max_runtime: 24h # No job asks for more. A partition's own limit is found by itself.
  mem_mb: 4000
  runtime: 30
# set-resources:
#   rollout: &model_jobs
#     slurm_partition: gpu
#     # gpu_model: h100
#     # constraint: gpu80
#     # qos: long
#   dump: *model_jobs
#   reread: *model_jobs
#   capture_mentions: *model_jobs
#   answer_questions: *model_jobs
#   intervene: *model_jobs
# ---------------------------------------------------------------------------------------

executor: slurm
jobs: 100
local-cores: 4
latency-wait: 60
rerun-incomplete: true
keep-going: true
retries: 3 # Each gets more time and memory. Bad input is not retried.
# squeue needs no accounting database, but the site's MinJobAge must be over 180 s.
slurm-status-command: squeue
