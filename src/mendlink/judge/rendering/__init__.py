"""What is put to a browser, and what is made of its answer. No I/O."""
