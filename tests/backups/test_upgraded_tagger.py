"""What the tagger stored in an earlier release gains from an upgrade, with no new analysis."""

import sqlite3
from contextlib import closing

import pytest

from apps.tagging.jobs import autotag
from apps.tagging.taggers.listener_vector import NAMES, pack
from tests.backups.sites import release_0_2_site
from tests.backups.test_upgraded_rights import add_copy

SINGING_LOGITS = {"voice": 1, "instrumental": -8, "": -4}


def test_tracks_get_their_voice_from_the_stored_vectors(tmp_path):
    site = release_0_2_site(tmp_path)
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database, database:
        for voice, logit in SINGING_LOGITS.items():
            features = dict.fromkeys(NAMES, -8) | {"mtt:singing": logit, "msd:instrumental": -2}
            add_copy(database, "catalog_track", title="Analysed", audio_hash=f"#{voice}")
            database.execute(
                "INSERT INTO tagging_storedanalysis (audio_hash, tagger, extractor, sound, genre, "
                "vector) VALUES (?, 'default', 'musicnn-2', 'music', '', ?)",
                [f"#{voice}", pack(features).tobytes()],
            )

    site.run("migrate")

    found = site.query(
        "SELECT audio_hash, suggested_voice, a.voice, t.voice FROM catalog_track t "
        "JOIN tagging_storedanalysis a USING (audio_hash) WHERE title = 'Analysed'"
    )
    assert set(found) == {(f"#{voice}", voice, voice, "") for voice in SINGING_LOGITS}


@pytest.mark.parametrize(
    ("statuses", "is_retrained"), [(["replaced", "in use"], True), (["in use", "replaced"], False)]
)
def test_the_model_is_trained_again_unless_a_curator_went_back(tmp_path, statuses, is_retrained):
    site = release_0_2_site(tmp_path)
    with closing(sqlite3.connect(site.data_dir / "db.sqlite3")) as database, database:
        database.execute("DELETE FROM tagging_modelversion")
        database.execute("DELETE FROM jobs_job")
        database.executemany(
            "INSERT INTO tagging_modelversion (tagger, extractor, file, tag_ids, labelled_tracks, "
            "threshold, status, chosen_for, is_applied, created_at, scores, previous_scores, "
            "validation) VALUES ('default', 'musicnn-2', '', '{}', 40, 0.5, ?, 'digest', 1, "
            "'2026-01-01', '{}', '{}', '')",
            [[status] for status in statuses],
        )

    site.run("migrate")

    [(digest,)] = site.query("SELECT chosen_for FROM tagging_modelversion WHERE status = 'in use'")
    assert digest == ("" if is_retrained else "digest")
    assert ((autotag.name,) in site.query("SELECT kind FROM jobs_job")) == is_retrained
