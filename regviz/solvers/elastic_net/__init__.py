"""The elastic net, solved exactly at each λ."""
