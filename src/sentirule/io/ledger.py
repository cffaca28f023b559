"""The account that every command gives of its rows."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Ledger:
    """Rows read, and those set aside by reason. The rest were used."""

    read: int = 0
    reasons: Counter[str] = field(default_factory=Counter)

    @property
    def used(self) -> int:
        return self.read - self.reasons.total()

    def set_aside(self, reason: str, rows: int) -> None:
        if rows:
            self.reasons[reason] += int(rows)

    def as_dict(self) -> dict[str, object]:
        return {"read": self.read, "used": self.used, "set_aside": dict(self.reasons)}

    def __str__(self) -> str:
        line = f"Rows: {self.read:,} read, {self.used:,} used, {self.reasons.total():,} set aside"
        reasons = ", ".join(f"{rows:,} {reason}" for reason, rows in self.reasons.most_common())
        return f"{line} ({reasons})." if reasons else f"{line}."
