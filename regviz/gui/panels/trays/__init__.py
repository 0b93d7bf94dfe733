"""The controls that belong to one topic, beside its plots."""
