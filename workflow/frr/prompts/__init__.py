"""What a model is asked: prompts, their templates, and the order of their lists."""
