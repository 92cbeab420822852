"""The attempts made on a subject, such as a judgment, with every model call in them."""
