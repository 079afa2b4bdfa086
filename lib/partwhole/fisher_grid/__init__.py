"""Our method for labels alone, ``objects``: Fisher vectors pooled on a soft grid."""
