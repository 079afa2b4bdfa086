"""What the rows of our own methods need: their notes, their searches and their studies."""
