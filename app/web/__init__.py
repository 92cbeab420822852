"""What every route shares: problem documents, guards, field types and paging."""
