"""Result tables, and the reasons for scores."""
