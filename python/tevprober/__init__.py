"""The launcher of the `tevprober` command. It has no Python API."""
