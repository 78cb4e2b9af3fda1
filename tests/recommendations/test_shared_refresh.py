from apps.jobs import chunks
from apps.jobs.models import Chunk, Job
from apps.jobs.progress import Progress
from apps.jobs.runner import run_here
from apps.knowledge import links
from apps.knowledge.models import Link
from apps.recommendations import jobs, library, tracks
from apps.recommendations.models import Ranking, StaleMark
from benchmarks import catalogue


def refreshed():
    Ranking.objects.all().delete()
    Link.objects.all().delete()
    StaleMark.objects.create()
    Job.objects.all().delete()  # One that is due would call the other worker away.
    assert run_here(jobs.rank, Progress(), refresh=True).counts["ranked"] == 12
    arrays = {name: array.tobytes() for name, array in library.shared_tracks.published().items()}
    return arrays, sorted(Ranking.objects.values_list("place", "entries", "fit"))


def test_a_refresh_gives_the_same_when_another_worker_does_most_of_it(db, tmp_path, monkeypatch):
    catalogue.fill(tmp_path, 12, 60)
    monkeypatch.setattr(library, "FEW", 0)
    monkeypatch.setattr(tracks, "READ_AT_ONCE", 20)
    monkeypatch.setattr(jobs, "BATCH", 4)
    monkeypatch.setattr(links, "LINKED_AT_ONCE", 4)
    alone, work_through, helped = refreshed(), chunks._work_through, set()

    def leave_the_first_to_the_job(waiting, *arguments):
        first = waiting.first()
        waiting.filter(pk=first.pk).update(status="running", worker="elsewhere:1")
        chunks.help_with(first.job_id)
        helped.update(Chunk.objects.filter(status="succeeded").values_list("work", flat=True))
        waiting.filter(pk=first.pk).update(status="queued")
        work_through(waiting, *arguments)

    monkeypatch.setattr(chunks, "_work_through", leave_the_first_to_the_job)
    assert refreshed() == alone
    names = {work.rpartition(".")[2] for work in helped}
    assert names == {"MusicianLinks", "PlaceLinks", "PartReader", "RankingWork"}
