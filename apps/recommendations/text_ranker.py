"""The tracks that sound like a description, under the rules and options that `match/` has."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from apps.knowledge.relatedness import Related
from apps.recommendations.library import current_library
from apps.recommendations.methods import PlaceRanker, ranker_for_tags
from apps.recommendations.models import Method
from apps.recommendations.options import DEFAULT_OPTIONS, RankingOptions
from apps.recommendations.reasons import Entry, Kind
from apps.recommendations.scoring.groups import Flags
from apps.recommendations.scoring.order import leaning
from apps.recommendations.tracks import Profile
from apps.search.results import Described


@dataclass
class TextRanker(PlaceRanker):
    described: Described = field(kw_only=True)

    @classmethod
    def of(cls, described: Described) -> Self:
        plain = ranker_for_tags(current_library(), ())
        return cls(plain.library, plain.name, plain.mood, None, plain.policy, described=described)

    def ranked(self, method: Method, options: RankingOptions = DEFAULT_OPTIONS) -> Iterator[Entry]:
        ids, scores = self.described.track_ids, self.described.scores

        def among(flags: Flags) -> Iterator[int]:
            return map(int, np.flatnonzero(np.isin(ids, self.tracks.ids[flags])))

        order = among(allowed := self._allowed(options))
        if options.lean and options.genres:
            order = leaning(among(allowed & self.tracks.in_genres(options.genres)), order)
        for index in order:
            yield ids.item(index), scores.item(index), [(Kind.SOUND, self._qualities)]

    def _missing_evidence(self, profile: Profile | None, related: Related | None) -> str:
        return f"No track’s sound fits this description: {self._qualities}."

    @property
    def _qualities(self) -> str:
        return ", ".join(self.described.qualities)
