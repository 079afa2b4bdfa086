"""What turns executed chapters into the site, the PDF and figures for slides."""
