"""The database: connections, the kinds of table, and migrations."""
