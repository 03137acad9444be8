"""The exact search on an NVIDIA GPU. Only `choice` can be imported without CuPy."""
