"""The server's side of Catalog Sync. docs/architecture.md says what each package holds."""
