"""The release, and the version of the JSON that the commands print."""

__version__ = "0.1.0"
JSON_FORMAT = 1
