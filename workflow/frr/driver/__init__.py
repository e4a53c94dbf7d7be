"""The only package that knows Snakemake: which results are stale, packs, SLURM and the console."""
