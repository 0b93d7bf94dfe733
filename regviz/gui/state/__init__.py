"""The settings being explored, their history, and the answers that the engine gives."""
