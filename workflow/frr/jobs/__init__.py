"""What a running job and the process that started it share: its log, its progress and its pack."""
