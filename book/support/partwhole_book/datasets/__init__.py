"""The two data sets, and the pictures that stand in for them."""
