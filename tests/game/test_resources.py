import pytest
from django.contrib.auth.models import Permission
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.core.formats.workbooks import write_workbook
from apps.game.glossary import load_glossary
from apps.game.models import Block, Synonym

pytestmark = pytest.mark.django_db


def send(client, model, content, name="sheet.csv"):
    form = {"import_file": SimpleUploadedFile(name, content), "format": 0, "resource": 0}
    return client.post(f"/admin/game/{model}/import/", form, follow=True).text


def synonyms():
    return dict(Synonym.objects.values_list("word", "means"))


def test_synonyms_are_added_once_from_a_sheet_as_excel_saves_it(admin_client):
    sheet = "Word;Means\r\nfröhlich;happy\r\n\r\nheiter;happy\r\n".encode("utf-16")
    assert "2 new" in send(admin_client, "synonym", sheet)
    assert "2 skipped" in send(admin_client, "synonym", sheet)
    assert load_glossary().read("Fröhlich").label == "happy"


def test_a_sheet_that_contradicts_a_curator_changes_nothing_and_names_the_row(admin_client):
    Synonym.objects.create(word="glad", means="happy")
    page = send(admin_client, "synonym", b"word,means\nblue,sad\n\n\n\n\nglad,calm\n")
    assert "It already means “happy”." in page
    assert " 7 </td>" in " ".join(page.split())
    assert synonyms() == {"glad": "happy"}


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"word\nglad\n", "names the column “means”"),
        (b"word,means\nglad,\n", "cannot be blank"),
        (b"word,means\n" + b"a,b\n" * 501, "between 1 and 500 rows"),
    ],
    ids=["column", "cell", "size"],
)
def test_a_faulty_sheet_is_explained(admin_client, content, advice):
    assert advice in send(admin_client, "synonym", content)
    assert synonyms() == {}


def test_blocks_come_from_a_workbook_and_their_export_imports_unchanged(admin_client):
    workbook = write_workbook("Blocks", [["text", "kind"], ["rude", ""], ["=1+1", "Nickname"]])
    send(admin_client, "block", workbook, "blocks.xlsx")
    blocks = set(Block.objects.values_list("text", "kind"))
    exported = admin_client.get("/admin/game/block/export/").content
    assert blocks == {("rude", "word"), ("=1+1", "nickname")}
    assert b"'=1+1" in exported
    assert "2 skipped" in send(admin_client, "block", exported)


def test_importing_needs_the_right_to_add(client, django_user_model):
    reader = django_user_model.objects.create(username="reader", is_staff=True)
    reader.user_permissions.add(Permission.objects.get(codename="view_synonym"))
    client.force_login(reader)
    assert client.get("/admin/game/synonym/import/").status_code == 403
