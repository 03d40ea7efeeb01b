"""What a finished output holds."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Written:
    path: Path
    byte_count: int
    size: tuple[int, int]
    frames: int  # Snapshots shown. A held frame counts once.
    seconds: float  # 0 for pictures that carry no timing.
    notes: list[str] = field(default_factory=list)  # Each way it differs from what was asked.
