"""Made-up files of reviews with a known history, and topics that find exactly their problems.

The sentences are model-written.
"""

from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl

from sentirule import analyze

TOPICS = Path(__file__).parent / "histories.toml"
SENTENCES = {
    "pleased": [
        "I love this app, and it is wonderful to use.",
        "Excellent app, and I am very happy with it.",
        "It works great and I recommend it to all my friends.",
        "The design is beautiful and it's a pleasure to use.",
    ],
    "angry": [
        "Terrible, I hate it.",
        "An awful app and a waste of time.",
        "The worst, never again.",
    ],
    "crashes": [
        "Terrible, the app crashes when I open it.",
        "It crashes all the time, which is awful.",
        "Horrible, it keeps crashing on my phone.",
    ],
    "login": ["The login fails every time, which is awful.", "Terrible, my login failed again."],
    "adverts": ["The adverts are annoying and far too long.", "I hate the awful adverts."],
}
STARS = {"pleased": 5, "angry": 1, "crashes": 1, "login": 1, "adverts": 2}
YEAR = date(2025, 1, 1), date(2025, 12, 31)
USUAL = {"adverts": 0.07, "crashes": 0.01, "angry": 0.04}


def reviews(count, first=YEAR[0], last=YEAR[1], group=None, seed=0, **shares):
    """Reviews spread evenly over some days. `shares` replace the usual ones; others are pleased."""
    chance = np.random.default_rng([seed, count, first.toordinal()])
    shares = USUAL | shares
    kinds = [kind for kind, share in shares.items() for _ in range(round(share * count))]
    kinds = chance.permutation((kinds + ["pleased"] * count)[:count])
    days = np.arange(count) * ((last - first).days + 1) // count
    tags = chance.integers(0, 26, (count, 6)) + ord("a")  # so that no review repeats another
    return pl.DataFrame(
        {
            "text": [
                f"{chance.choice(SENTENCES[kind])} x{''.join(map(chr, tag))}"
                for kind, tag in zip(kinds, tags, strict=True)
            ],
            "stars": [float(STARS[kind]) for kind in kinds],
            "date": [first + timedelta(int(day)) for day in days],
        }
    ).with_columns(group=pl.lit(group, pl.String))


def month(number, year=2025):
    return date(year, number, 1)


def eve(number, year=2025):
    """The last day before a month."""
    return month(number, year) - timedelta(1)


def analysed(*parts, **options):
    return analyze(pl.concat(parts), **{"topics": TOPICS, "language": "en", **options})


def ended_spike():
    spike = reviews(300, month(8), eve(10), crashes=0.6)
    return reviews(1000, last=eve(8)), spike, reviews(450, month(10))


def bad_release():
    return (
        reviews(700, last=eve(7), group="4.11.0 (20241201)"),
        reviews(600, month(7), group="4.12.0 (20250114)", login=0.4),
    )


def outage():
    days = date(2025, 4, 1), date(2025, 6, 10)
    day = date(2025, 5, 14)
    return reviews(8 * 71, *days), reviews(110, day, day, login=1, adverts=0, crashes=0, angry=0)


def fresh_surge():
    return reviews(1100, last=eve(12)), reviews(20, month(12), date(2025, 12, 3), crashes=0.7)


def rise():
    return reviews(600, last=eve(7)), reviews(600, month(7), crashes=0.2)


def gradual_rise():
    starts = [month(number) for number in range(1, 13)]
    return [reviews(100, day, day + timedelta(27), crashes=0.03 * day.month) for day in starts]
