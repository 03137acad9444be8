"""A file for each group of routes. It has `router(service)`, and may have `screens(service, collection)`."""
