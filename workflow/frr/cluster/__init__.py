"""Support for SLURM: its queue, a site's settings, and the driver as a batch job."""
