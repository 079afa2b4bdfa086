"""Our method with parts, ``beyond``: it finds the box and the parts, and pools at them."""
