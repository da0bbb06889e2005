"""What a plain table holds, and which column is which: by the values, with the headers as hints."""
