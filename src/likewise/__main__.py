"""`python -m likewise`."""

from likewise.cli.main import main

main()
