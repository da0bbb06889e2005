"""From a question's options to its answer: the connection, the lock, pulls, models and stored results."""
