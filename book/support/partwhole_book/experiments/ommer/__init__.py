"""The experiments on Caltech-101."""
