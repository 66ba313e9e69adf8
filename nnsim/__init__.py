"""nnsim: a neural-network simulator."""
