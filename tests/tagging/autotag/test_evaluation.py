import io
import json

import pytest
from django.core.management import CommandError, call_command

from apps.core.exceptions import ExpectedError
from apps.jobs.progress import Progress
from apps.tagging.autotag.labelled_folder import fewest_taggers, labels_of, read_labelled_folder
from tests.factories import write_tune


@pytest.fixture
def folder(tmp_path):
    for seed, name in enumerate(["a", "b", "album/c", "album/d", "one/twin", "two/twin"]):
        write_tune(tmp_path / "audio" / f"{name}.wav", seed)
    return tmp_path / "audio"


def write_sheet(folder, text):
    sheet = folder.parent / "labels.csv"
    sheet.write_text(text.replace(" / ", "\n"))
    return sheet


def read(folder, text):
    return read_labelled_folder(folder, write_sheet(folder, text), Progress())


def evaluate(folder, text, *options):
    sheet = write_sheet(folder, text)
    return call_command(
        "evaluate_tagger", folder, sheet, "--tagger", "paper", *options, stdout=io.StringIO()
    )


def test_a_column_for_each_word_with_blank_for_unknown(folder):
    files = read(folder, "file,title,artist,Sad,Calm / a.wav,Air,Bach,,0.25 / c.wav,Jig,,1,0")

    labels = labels_of(files)
    assert [file.path for file in files] == [folder / "a.wav", folder / "album/c.wav"]
    assert files[0].artist == "Bach"
    assert labels.words == ["Calm", "Sad"]
    assert labels.shares.tolist() == [[0.25, 0], [0, 1]]
    assert labels.weights.tolist() == [[4, 0], [1, 1]]


def test_a_row_for_each_vote(folder):
    votes = "a.wav,x,Calm / a.wav,x,Calm / a.wav,x,Sad / a.wav,y, / one/twin.wav,x,Sad"

    labels = labels_of(read(folder, f"track,tagger,tag / {votes}"))

    assert labels.shares.tolist() == [[0.5, 0.5], [0, 1]]
    assert labels.weights.tolist() == [[2, 2], [1, 1]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,Calm / a.wav,1 / z.wav,1", "labels.csv, row 3: there is no file “z.wav”"),
        ("file,Calm / twin.wav,1", "row 2: 2 files are named “twin.wav”"),
        ("file,Calm / a.wav,1 / b.wav,30", "row 3: Calm is “30”, not a share"),
        ("file,Calm / a.wav,1 / b.wav,nan", "row 3: Calm is “nan”, not a share"),
        ("file,Calm / a.wav,1 / a.wav,0", "row 3: its file is already in row 2"),
        ("file,fold,Calm / a.wav,1,1 / b.wav,,0", "row 3: it has no fold"),
        ("file,title / a.wav,Air", "it has no labels"),
        ("name,Calm / a.wav,1", "no header row names the column “file”"),
    ],
)
def test_a_faulty_sheet_is_refused_with_its_row_and_cause(folder, text, message):
    with pytest.raises(ExpectedError, match=message):
        read(folder, text)


def test_the_command_scores_what_it_can_without_a_database(folder, capsys):
    (folder / "broken.mp3").write_text("Not audio.")
    text = "file,Calm,Sad / a.wav,1,0 / b.wav,0,0 / c.wav,1,0 / d.wav,0,0 / broken.mp3,1,1"

    report = json.loads(evaluate(folder, text, "--json"))

    assert (report["tracks"], list(report["tags"])) == (4, ["Calm"])
    assert "broken.mp3: it is damaged" in capsys.readouterr().err
    macro = evaluate(folder, text).splitlines()[-1].split()
    assert macro[:2] == ["Macro", f"{report['macro_roc_auc']:.3f}"]


def test_the_command_fails_when_no_word_can_be_scored(folder):
    with pytest.raises(CommandError, match="No word can be scored"):
        evaluate(folder, "file,Calm / a.wav,0 / b.wav,0")


@pytest.mark.parametrize(
    ("shares", "taggers"), [([0, 1], 1), ([0.33, 0.67], 3), ([0.5, 0.2], 10), ([], 1)]
)
def test_shares_weigh_as_much_as_the_smallest_crowd_that_could_give_them(shares, taggers):
    assert fewest_taggers(shares) == taggers
