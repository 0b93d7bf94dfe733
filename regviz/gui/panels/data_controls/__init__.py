"""The controls of the Data section. Each declares when it applies."""
