"""Windows, the steerable filters, labels, and the perceptron that reads them."""
