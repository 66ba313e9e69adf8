"""What the Neurons tab and the plane show: wiring, values, and one step of backpropagation."""
