"""The experiments on CUB-200-2011."""
