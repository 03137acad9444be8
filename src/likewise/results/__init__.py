"""Result tables and their reasons."""
