"""What a rider feels and what a rider hits, worked out from a scenario and its recording."""
