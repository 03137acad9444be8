"""Find what is alike in a collection of texts or records."""

import lazy_loader

from likewise.parallel import watch_forks

# The names in __init__.pyi are loaded on first use, so that `likewise --help` waits for neither NumPy nor numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

watch_forks()
