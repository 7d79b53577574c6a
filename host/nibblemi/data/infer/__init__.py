"""The reader's guesses: where a table lies in a file (`lines`, `heading`), and what its cells mean (`rules`)."""
