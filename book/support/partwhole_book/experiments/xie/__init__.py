"""The experiments on Hierarchical Part Matching, which are on CUB-200-2011."""
