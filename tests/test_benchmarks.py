from benchmarks.whole import work


def test_the_benchmark_of_everything_knows_every_command_and_job():
    assert work.untimed() == set()
