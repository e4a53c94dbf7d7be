"""Running a model for a job: choosing, loading and checking its engine, and reusing finished work."""
