"""Why a text got its label, as numbers and as highlighted text."""

from dataclasses import dataclass
from html import escape
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from sentirule.scoring.classes import Label
from sentirule.terminal import safe_for_terminal

if TYPE_CHECKING:
    from rich.console import Group

_SHOWN = 15
_FOR, _AGAINST = (0, 114, 178), (213, 94, 0)  # blue and vermilion, which everyone can tell apart
_LEVELS = 4


@dataclass(frozen=True)
class Evidence:
    """One rule's part in a text's scores. `spans` are (start, end) indexes into the text."""

    rule: str
    spans: list[tuple[int, int]]
    contribution: dict[Label, float]
    origin: str = "mined"
    note: str = ""


@dataclass(frozen=True)
class Explanation:
    """For each class, `baseline` plus the contributions of `evidence` equals `scores`.

    Evidence is ranked and shown by how far it moves the text from the class `rival` to `label`.
    """

    text: str
    label: Label
    scores: dict[Label, float]
    baseline: dict[Label, float]
    evidence: list[Evidence]
    rival: Label
    status: str = "ok"

    def __post_init__(self) -> None:
        label, rival = self.label, self.rival
        self.evidence.sort(key=lambda e: -abs(e.contribution[label] - e.contribution[rival]))

    @property
    def probabilities(self) -> dict[Label, float]:
        powers = np.exp(np.array(list(self.scores.values())) - self.scores[self.label])
        return dict(zip(self.scores, (powers / powers.sum()).tolist(), strict=True))

    def margins(self) -> list[float]:
        """How far each piece of evidence moves the text from the rival class to its label."""
        rival = self.rival
        return [e.contribution[self.label] - e.contribution[rival] for e in self.evidence]

    def _headline(self) -> str:
        verdict = f"{self.label} ({self.probabilities[self.label]:.0%})"
        if self.status == "ok":
            return verdict
        return f"{self.status}: no verdict" if self.evidence else f"{self.status}: no rule matches"

    def _runs(self) -> list[tuple[str, int]]:
        """The text in pieces, each shaded from -_LEVELS (against the label) to _LEVELS."""
        heat = np.zeros(len(self.text))
        for evidence, margin in zip(self.evidence, self.margins(), strict=True):
            for start, end in evidence.spans:
                heat[start:end] += margin / len(evidence.spans)
        levels = np.rint(_LEVELS * heat / (np.abs(heat).max(initial=0) or 1)).astype(int).tolist()
        pairs = groupby(zip(self.text, levels, strict=True), key=lambda pair: pair[1])
        return [("".join(character for character, _ in run), level) for level, run in pairs]

    def _rows(self) -> list[tuple[str, str, str]]:
        margins = self.margins()
        rows = [
            (f"{margin:+.2f}", e.rule, e.note or ("" if e.origin == "mined" else e.origin))
            for e, margin in zip(self.evidence[:_SHOWN], margins, strict=False)
        ]
        if rest := margins[_SHOWN:]:
            rows.append((f"{sum(rest):+.2f}", f"({len(rest)} weaker rules)", ""))
        start = self.baseline[self.label] - self.baseline[self.rival]
        return [*rows, (f"{start:+.2f}", "(baseline)", "")]

    def _caption(self) -> str:
        return f"+ favours {self.label}, - favours {self.rival}"

    def __str__(self) -> str:
        rows = (f"{margin:>7}  {rule}  {note}".rstrip() for margin, rule, note in self._rows())
        return safe_for_terminal("\n".join([self._headline(), self._caption(), *rows]))

    def __rich__(self) -> "Group":
        from rich.console import Group
        from rich.table import Table
        from rich.text import Text

        text = Text()
        for piece, level in self._runs():
            style = "black on rgb({},{},{})".format(*_shade(level)) if level else ""
            text.append(safe_for_terminal(piece), style + (" underline" if level < 0 else ""))
        table = Table(box=None, show_header=False)
        table.add_column(justify="right")
        for row in self._rows():
            table.add_row(*(Text(safe_for_terminal(cell)) for cell in row))
        headline = Text(safe_for_terminal(self._headline()), "bold")
        return Group(headline, text, "", Text(safe_for_terminal(self._caption()), "dim"), table)

    def _repr_html_(self) -> str:
        marked = "".join(
            f'<mark style="background:rgb{_shade(level)};color:#000">{escape(piece)}</mark>'
            if level
            else escape(piece)
            for piece, level in self._runs()
        )
        rows = "".join(
            "<tr>" + "".join(f"<td>{escape(cell)}</td>" for cell in row) + "</tr>"
            for row in self._rows()
        )
        # The classes stop notebooks from typesetting "$5 ... $9" as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><b>{escape(self._headline())}</b>'
            f'<p style="white-space:pre-wrap">{marked}</p>'
            f"<table><caption>{escape(self._caption())}</caption>{rows}</table></div>"
        )


def _shade(level: int) -> tuple[int, ...]:
    strength = 0.6 * abs(level) / _LEVELS
    return tuple(round(255 - (255 - part) * strength) for part in (_FOR if level > 0 else _AGAINST))
