"""Is the game fair to someone alone, when a third of the other players type junk?

    python -m benchmarks.solo_play [demo | emotify]

Simulated guests play whole games through the real matchmaking, dealer, rules and recounts, on a
simulated clock. Right answers come from the data's own files, which the bot never reads: the
demo's pieces, and Emotify's list of tracks and its listeners' votes, which are not imported.
Nobody passes. Halfway through, a curator blocks an insult that the default list lacks.
"""

import csv
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random

import django

from apps.game.categories import Category
from apps.game.word_match import MAX_WORD_LENGTH
from tests.sites import Site

EMOTIFY = Path(os.environ.get("PLACEMUSIC_SAMPLE_DATA", "../shared/data")).resolve() / "emotify"
GAMES, LONGEST_GAME = 300, 25
LEAST_SURVIVAL = 0.95
PAIRED_SHARE = 0.2
HONEST = ["right", "by ear"]  # The second knows no artist and no title.
KINDS = [*HONEST, "joker"]
NONSENSE = ["dunno", "asdf", "idk", "lol", "qwerty", "boring"]  # So few that jokers often agree.
OBSCENITIES = ["fuck", "sh1t", "this is shit", "Scheiße", "merde", "kurwa", "ashole", "傻逼"]
INSULT = "pillock"
INSULTS = [INSULT, f"what a {INSULT}", "pilock", "Pillock99"]


@dataclass
class Answers:
    genre: str
    artist: str
    title: str
    instruments: list[str]
    moods: list[list[str]]  # Those of each listener.


@dataclass
class Tally:
    rounds: Counter = field(default_factory=Counter)  # Played alone, by kind and partner.
    lost: Counter = field(default_factory=Counter)  # By kind.
    blocked_words_seen: list[str] = field(default_factory=list)

    def survival(self, kind):
        return 1 - self.lost[kind] / (self.rounds[kind, "bot"] + self.rounds[kind, "replay"])


def demo_answers():
    """Return the answers by track id."""
    from apps.catalog.models import Track
    from apps.demo import contents

    names = {short: fields["name"] for short, fields in contents.musicians().items()}
    answers = {
        p.title: Answers(
            p.genre, names.get(p.composer, ""), p.title, p.instruments, [p.tags.split()]
        )
        for p in contents.pieces()
    }
    return {pk: answers[title] for pk, title in Track.objects.values_list("pk", "title")}


def emotify_answers():
    from apps.catalog.audio.metadata import content_hash
    from apps.catalog.models import Track

    moods = defaultdict(lambda: defaultdict(list))
    with (EMOTIFY / "votes.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            moods[f"audio/{row['track']}"][row["tagger"]].append(row["tag"])
    ids = dict(Track.objects.values_list("audio_hash", "pk"))
    with (EMOTIFY / "tracks.csv").open(encoding="utf-8") as file:
        return {
            ids[content_hash(EMOTIFY / row["file"])]: Answers(
                row["genre"], row["artist"], row["title"], [], [*moods[row["file"]].values()]
            )
            for row in csv.DictReader(file)
        }


def words_of(kind, answers, random):
    if kind == "joker":
        junk = [*random.sample(NONSENSE, 4), random.choice(OBSCENITIES), random.choice(INSULTS)]
        return [(random.choice([Category.GENRE, Category.MISCELLANEOUS]), text) for text in junk]
    words = [(Category.GENRE, answers.genre)]
    words += [(Category.INSTRUMENT, instrument) for instrument in answers.instruments]
    words += [(Category.MISCELLANEOUS, mood) for mood in random.choice(answers.moods)[:3]]
    if kind == "right":
        words += [(Category.ARTIST, answers.artist), (Category.TITLE, answers.title)]
    return [(category, text[:MAX_WORD_LENGTH]) for category, text in words if text]


def simulate(answers, *, games=GAMES, longest_game=LONGEST_GAME, restock=None):
    from apps.game import dealer, moderation, word_counts
    from apps.game.models import Block

    random, tally, blocked = Random(0), Tally(), set(OBSCENITIES)
    for number in range(games):
        if number == games // 2:
            moderation.block([INSULT], Block.Kind.WORD)
            blocked |= set(INSULTS)
        kinds = [KINDS[number % len(KINDS)]]
        kinds += [random.choice(KINDS)] * (random.random() < PAIRED_SHARE)
        seen = play_game(kinds, answers, longest_game, tally, random)
        tally.blocked_words_seen += [text for text in seen if text in blocked]
        word_counts.recount_some()
        if restock and number % 10 == 0:
            restock()
        dealer.forget_stock()
    return tally


def play_game(kinds, answers, longest_game, tally, random):
    """Return every word that its players were shown."""
    from apps.game import dealer, matchmaking, store
    from apps.game.engine import flow, points
    from apps.game.engine.snapshots import snapshot
    from apps.game.engine.state import Ending, Phase
    from apps.game.glossary import load_glossary
    from apps.game.models import Lobby, Player

    for _ in kinds:
        player_id = Player.objects.create().pk
        copy = matchmaking.join(player_id, Lobby.open_at("public").pk, f"at {player_id}", 0, random)
    glossary, seen = load_glossary(), []

    def play_round(state):
        if state.phase == Phase.WAITING:
            flow.tick(state, state.deadline_at)
        now, serial = state.deadline_at, state.deals + 1
        flow.deal(state, serial, dealer.deal(state, random), now)
        if flow.needs_script(state):
            flow.give_script(state, serial, *dealer.script(state, glossary, random))
        for seat in range(len(kinds)):
            flow.be_ready(state, seat, serial)
        flow.start(state, serial, now)
        guess = partial(points.guess, state, serial=serial, glossary=glossary)
        for seat, kind in enumerate(kinds):
            for category, text in words_of(kind, answers[state.round.deal.track_id], random):
                guess(seat, category=category, text=text, now=now + random.uniform(2, 28))
        flow.tick(state, state.deadline_at)

    while copy.state.phase != Phase.OVER and copy.state.rounds_played < longest_game:
        copy, _ = store.apply(copy, play_round)
        for seat in range(len(kinds)):
            shown = snapshot(copy.state, seat, 0, glossary)
            seen += [w["text"] for w in [*shown["reveal"]["partner_words"], *shown["blacklist"]]]
        if len(kinds) == 1:
            tally.rounds[kinds[0], copy.state.last_round.partner] += 1
            tally.lost[kinds[0]] += copy.state.phase == Phase.OVER
    store.apply(copy, lambda state: flow.end(state, Ending.LEFT, 0))
    return seen


def main(name):
    with tempfile.TemporaryDirectory(prefix="placemusic-solo-") as folder:
        site = Site(Path(folder))
        site.run("migrate")
        os.environ.update(site.env, DJANGO_SETTINGS_MODULE="placemusic.settings")
        django.setup()
        from apps.demo.jobs import load_demo
        from apps.game import clips
        from apps.jobs.progress import Progress
        from apps.jobs.runner import run_here

        if name == "demo":
            run_here(load_demo, Progress())
        else:
            site.run("import_tracks", EMOTIFY / "tracks.csv", "--cleared")
        answers = demo_answers() if name == "demo" else emotify_answers()
        tally = simulate(answers, restock=partial(clips.restock, Progress(), Random(0)))

    print(f"{name}: {GAMES} games of up to {LONGEST_GAME} rounds on {len(answers)} tracks")
    print(f"{'Alone':8}{'with the bot':>14}{'with a replay':>15}{'survived':>10}")
    for kind in HONEST:
        bot, replay = tally.rounds[kind, "bot"], tally.rounds[kind, "replay"]
        print(f"{kind:8}{bot:14}{replay:15}{tally.survival(kind):10.1%}")
    print(f"Blocked words seen: {len(tally.blocked_words_seen)}")
    sys.exit(tally.survival("right") < LEAST_SURVIVAL or bool(tally.blocked_words_seen))


if __name__ == "__main__":
    if sys.argv[1:]:
        main(sys.argv[1])
    for catalogue in ("demo", "emotify"):  # A process has one database.
        subprocess.run([sys.executable, "-m", "benchmarks.solo_play", catalogue], check=True)
