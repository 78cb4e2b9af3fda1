"""The numbers that curators may change. docs/researchers/knowledge.md has the formula."""

from dataclasses import dataclass, field


def _weight(default: float, group: str, label: str, most: float = 100) -> float:
    return field(default=default, metadata={"group": group, "label": label, "most": most})


WHERE, HOW, WHEN = "Where they meet", "How the musician is tied to it", "Time, style and fame"


@dataclass(frozen=True)
class Weights:
    balance: float = _weight(
        0.5, "Feeling and facts", "From 0, mood alone, to 1, ties alone", most=1
    )

    site: float = _weight(8, WHERE, "The place itself")
    town: float = _weight(1, WHERE, "Its district or city")
    region: float = _weight(0.08, WHERE, "Its region")
    country: float = _weight(0.02, WHERE, "Its country")
    step: float = _weight(0.9, WHERE, "Kept at each step to a larger area", most=1)
    near: float = _weight(0.5, WHERE, "Kept when it is only near the city", most=1)
    hubs: float = _weight(0.25, WHERE, "Discount for areas with many musicians")

    born_in: float = _weight(1, HOW, "Born there")
    died_in: float = _weight(1, HOW, "Died there")
    formed_in: float = _weight(1, HOW, "Formed there")
    came_from: float = _weight(1, HOW, "Came from there")
    lived_in: float = _weight(0.9, HOW, "Lived there")
    worked_in: float = _weight(1.1, HOW, "Worked there")
    buried_in: float = _weight(0.7, HOW, "Buried there")
    citizen_of: float = _weight(0.5, HOW, "A citizen of it")
    premiered_in: float = _weight(1.2, HOW, "Had a work premiered there")
    performed_in: float = _weight(1, HOW, "Performed there")
    named_after: float = _weight(1.2, HOW, "The place is named after them")

    time: float = _weight(2, WHEN, "Bonus for being of the place's time")
    era: float = _weight(0.06, WHEN, "Music of the era of its style")
    prominence: float = _weight(1, WHEN, "Bonus for being well known")
