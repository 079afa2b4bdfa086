"""Our additions to both papers. They use no neural network and no outside data."""
