"""Reading a user's images, labels and annotations, writing tables, and the drawn toy worlds."""
