"""Who may call what: keys, their roles, and interviews' tokens."""
