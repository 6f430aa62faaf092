"""What learnmd keeps on disk: the home, the database and its migrations, whole files and the error log."""
