"""The book's MyST as plain Markdown, which JupyterLab, VS Code and Colab all render."""
