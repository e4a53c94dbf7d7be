"""Judging a model's answers. There is a module for each way to judge one."""
