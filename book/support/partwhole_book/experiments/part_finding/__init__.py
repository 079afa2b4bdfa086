"""The experiments on our method with parts, which are on CUB-200-2011."""
