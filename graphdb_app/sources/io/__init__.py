"""From bytes to rows: files, workbooks and XML."""
