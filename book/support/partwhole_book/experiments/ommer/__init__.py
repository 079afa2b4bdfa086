"""The experiments on the compositional hierarchy, which are on Caltech-101."""
