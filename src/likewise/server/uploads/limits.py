"""The limits on uploads."""

from dataclasses import dataclass

MEGABYTE = 1_000_000


@dataclass(frozen=True)
class Limits:
    """The first three are the options `--upload-size`, `--upload-memory` and `--upload-idle`."""

    size: int = 100  # megabytes of one job's files
    memory: int = 4000  # megabytes of all the jobs' files and processes
    idle: float = 60  # minutes
    jobs: int = 50
