"""The experiments on our method for objects, which are on Caltech-101."""
