"""All that serves only the book: experiments, figures, checks, publishing and the classroom."""

import warnings

# Importing pooch in a notebook asks for ipywidgets, for a progress bar that no chapter shows.
warnings.filterwarnings("ignore", "IProgress not found", module="tqdm")
