"""The experiments that use a pretrained network."""
