"""What is assumed of the target: its transform, its weights and its noise."""
