"""The Neurons tab: the network as circles and connections."""
