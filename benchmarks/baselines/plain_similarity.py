"""The MusicTagger paper's top ten by brute force: one song is compared with every other.

It has every advantage short of an index: the songs are in memory, their relative frequencies are
worked out beforehand, categories with no weight are skipped, and a heap keeps the best.
"""

import heapq


def relative_frequencies(description):
    return {
        category: {word: count / sum(counts.values()) for word, count in counts.items()}
        for category, counts in description.items()
        if counts
    }


def top_ten(song, songs, weights):
    """Return (position, similarity) for those most like `songs[song]`. Ties keep their order."""
    ours = [(name, weights[name], words) for name, words in songs[song].items() if weights[name]]
    scored = []
    for position, other in enumerate(songs):
        weighted = total_weight = 0
        for category, weight, words in ours:
            if theirs := other.get(category):
                total_weight += weight
                for word in words.keys() & theirs.keys():
                    f, g = words[word], theirs[word]
                    weighted += weight * (f / g if f < g else g / f) * (f + g) / 2
        if weighted and position != song:
            scored.append((position, weighted / total_weight))
    # Rounded only near the top, where a sum's last digit must not break a tie.
    least = min(heapq.nlargest(10, (score for _, score in scored)), default=0) - 1e-9
    best = [pair for pair in scored if pair[1] >= least]
    return sorted(best, key=lambda pair: -round(pair[1], 12))[:10]
