"""Sample records, one folder a collection. README.md gives their source."""
