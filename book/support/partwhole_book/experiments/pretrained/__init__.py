"""The protocols and the studies of the rows that use a pretrained network."""
